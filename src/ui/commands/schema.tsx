import { PagerView } from '../components/pager.js';
import { Document } from '../review/document.js';
import type { Command } from './command.js';

export const schema: Command = {
  name: 'schema',
  argument: '[MODULE|MODEL] [mermaid]',
  summary: 'Draw the models and their relations',
  async run({ conversation, openView, print }, argument) {
    const [{ schemaOf }, { drawSchema }, { toMermaid }, { loadCatalog }, { requireProject }] =
      await Promise.all([
        import('../../solidx/diagram/graph.js'),
        import('../../solidx/diagram/draw.js'),
        import('../../solidx/diagram/mermaid.js'),
        import('../../solidx/metadata/catalog.js'),
        import('../../solidx/project.js'),
      ]);
    const subject = argument.trim().replace(/(^|\s+)(--)?mermaid$/i, '');
    const found = schemaOf(loadCatalog(requireProject(conversation.session.state.folder, {})), subject);
    if (subject !== argument.trim()) return print(`\`\`\`mermaid\n${toMermaid(found)}\n\`\`\``);
    const document = new Document().add((width) => drawSchema(found, width));
    await openView((close) => <PagerView title="Schema" document={document} close={close} />);
  },
};
