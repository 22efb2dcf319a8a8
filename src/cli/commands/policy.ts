import {
  describeExplanation,
  describeRules,
  explainCommand as explain,
  listRules,
  removeRule,
} from '../../app/rules.js';
import { visibleText } from '../../runtime/text.js';
import { EXIT, type ExitStatus } from '../exit.js';
import { type CommonOptions, withApp } from '../options.js';

export function listCommand(options: CommonOptions): Promise<ExitStatus> {
  return withApp(options, async (app) => {
    const rules = listRules(app);
    console.log(options.json ? JSON.stringify({ mode: app.mode, rules }) : visibleText(describeRules(app)));
    return EXIT.done;
  });
}

export function removeCommand(number: string, options: CommonOptions): Promise<ExitStatus> {
  return withApp(options, async (app) => {
    const message = await removeRule(app, number);
    console.log(options.json ? JSON.stringify({ message }) : visibleText(message));
    return EXIT.done;
  });
}

export function explainCommand(line: string, options: CommonOptions): Promise<ExitStatus> {
  return withApp(options, async (app) => {
    const explanation = await explain(app, app.redact(line, app.folder));
    console.log(options.json ? JSON.stringify(explanation) : visibleText(describeExplanation(explanation)));
    return EXIT.done;
  });
}
