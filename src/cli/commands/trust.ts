import chalk from 'chalk';
import { contentOf, distrust, headingOf, notTrusted, trust, trustables } from '../../app/trust.js';
import { visibleText } from '../../runtime/text.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { type CommonOptions, withApp } from '../options.js';

/** These commands say all that the usual line about trust would. */
const quietly = (options: CommonOptions): CommonOptions => ({ ...options, logLevel: 'error' });

export function showCommand(options: CommonOptions): Promise<ExitStatus> {
  return withApp(quietly(options), async (app) => {
    const items = trustables(app);
    if (options.json) {
      console.log(JSON.stringify(items));
      return EXIT.done;
    }
    for (const item of items) {
      console.log(chalk.bold(visibleText(headingOf(item))));
      if (item.status !== 'trusted')
        console.log(`${visibleText(contentOf(app, item)).replace(/^/gm, '  │ ')}\n`);
    }
    if (items.length === 0) console.log(`Nothing in ${visibleText(app.folder)} needs trust.`);
    if (notTrusted(items).length > 0) console.log('To trust exactly this content: armature trust grant');
    return EXIT.done;
  });
}

export function grantCommand(options: CommonOptions): Promise<ExitStatus> {
  return withApp(quietly(options), async (app) => {
    const items = notTrusted(trustables(app));
    trust(app, items);
    const names = items.map(({ name }) => name);
    const told = names.length > 0 ? `Trusted: ${names.join(', ')}.` : 'Nothing was waiting to be trusted.';
    console.log(options.json ? JSON.stringify({ trusted: names }) : visibleText(told));
    return EXIT.done;
  });
}

export function revokeCommand(options: CommonOptions): Promise<ExitStatus> {
  return withApp(quietly(options), async (app) => {
    distrust(app);
    const told = `Nothing in ${app.folder} is trusted now.`;
    console.log(options.json ? JSON.stringify({ revoked: app.folder }) : visibleText(told));
    return EXIT.done;
  });
}
