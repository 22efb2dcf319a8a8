import { PagerView } from '../components/pager.js';
import { Document } from '../review/document.js';
import { hang, pad } from '../text/rows.js';
import { style } from '../text/style.js';
import type { Command } from './command.js';

type Entry = readonly [keys: string, meaning: string];

const LABEL_WIDTH = 22;

function keysFor(interrupt: string): Record<string, Entry[]> {
  return {
    Writing: [
      ['enter', 'Send; during work, queue the message'],
      ['ctrl+j, alt+enter', 'New line (so does \\ before enter)'],
      ['↑ ↓', 'Earlier messages; ↑ also takes back queued ones'],
      ['/ @ tab', 'Complete a command, a file or a model'],
      ['ctrl+a e w u k y', 'Edit as in a shell; ctrl+_ undoes'],
      [interrupt, 'Interrupt the work'],
      ['ctrl+c', 'Clear the input, else interrupt, else leave'],
    ],
    Reading: [
      ['pgup pgdn, wheel', 'Scroll; shift+↑ ↓ by line, ctrl+home end to the ends'],
      ['ctrl+r', 'Search the transcript'],
      ['ctrl+o, click', 'Expand every tool call and long message, or one'],
      ['drag', "Copy; hold shift for the terminal's own selection"],
    ],
    Approving: [
      ['y n', 'Allow once; reject, with a reason if you like'],
      ['s a', 'Allow such calls for the session; always'],
      ['e', 'Edit the arguments'],
      ['↑ ↓ space ← → tab', 'Move by line, page and file; list the files'],
      ['esc', 'Decide later; tab opens the request again'],
    ],
  };
}

/** A label too long for its column gets a row of its own, so that the meanings stay aligned. */
function entryRows([keys, meaning]: Entry, width: number): string[] {
  const label = `  ${keys} `;
  if (label.length <= LABEL_WIDTH) return hang(pad(style.accent(label), LABEL_WIDTH), meaning, width);
  return [...hang('  ', style.accent(keys), width), ...hang(pad('', LABEL_WIDTH), meaning, width)];
}

export const help: Command = {
  name: 'help',
  summary: 'List the commands and keys',
  run({ app, commands, openView }) {
    const entries = commands.map(({ name, aliases = [], argument = '', summary }): Entry => {
      return [`/${[name, ...aliases].join(', /')} ${argument}`, summary];
    });
    const groups = Object.entries({ Commands: entries, ...keysFor(app.settings.keyboard.interrupt) });
    const document = new Document().add((width) =>
      groups
        .flatMap(([title, group]) => [
          '',
          style.bold(title),
          ...group.flatMap((entry) => entryRows(entry, width)),
        ])
        .slice(1),
    );
    return openView((close) => <PagerView title="Help" document={document} close={close} />);
  },
};
