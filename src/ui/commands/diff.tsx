import type { Preview } from '../../runtime/preview.js';
import { counted } from '../../runtime/text.js';
import { PagerView } from '../components/pager.js';
import { previewDocument } from '../review/preview.js';
import type { Command } from './command.js';

export const diff: Command = {
  name: 'diff',
  summary: 'Read the changes that this session has made',
  async run({ app, conversation, openView }) {
    const started = new Map<string, Preview>();
    const made: Preview[] = [];
    await conversation.replay(app, (event) => {
      if (event.type === 'tool_started' && event.preview.detail?.kind === 'diff')
        started.set(event.callId, event.preview);
      const preview = event.type === 'tool_finished' && event.status === 'ok' && started.get(event.callId);
      if (preview) made.push(preview);
    });
    if (made.length === 0) return conversation.notice('This session has made no change with a diff yet.');
    const summary = made.map(({ title }) => title);
    const text = made.map(({ detail }) => detail?.text.replace(/\n?$/, '\n')).join('');
    const document = previewDocument({ summary, detail: { kind: 'diff', text } });
    const title = `${counted(made.length, 'change')} in this session, oldest first`;
    await openView((close) => <PagerView title={title} document={document} close={close} />);
  },
};
