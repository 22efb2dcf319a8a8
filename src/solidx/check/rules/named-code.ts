import { words } from '../../metadata/core.js';
import { type Entry, listAt } from '../../metadata/types.js';
import { VIEW_EVENTS } from '../../metadata/vocabulary.js';
import { type Issues, issue, quote, text } from '../issue.js';
import type { Scope } from '../scope.js';
import type { Sources } from '../sources.js';
import { buttonsIn, layoutNodes } from './layout-nodes.js';

const EVENTS = Object.values(VIEW_EVENTS).flat();
const WIDGET_KEYS = ['editWidget', 'viewWidget', 'cardWidget'];

/** What core-ui registers, for when it is not installed. Most of its widgets are known by their prefix. */
const CORE_WIDGET = /^(Default|Solid|Masked|Pseudo|DynamicJson|CodeEditor)\w+Widget$/;
const CORE_ALIASES = words(`maskedShortTextEdit maskedShortTextForm maskedShortTextList codeEditor jsonEditor
  jsonViewer integerSlider booleanCheckbox booleanSelectbox inputSwitch publishedStatus PillWidget CustomHtml`);

export function* extensions({ names, sources, each }: Scope): Issues {
  if (!sources) return;
  for (const [view, title] of each('views')) {
    for (const { node, attrs } of layoutNodes(names, view)) {
      for (const key of node.type === 'custom' ? [...WIDGET_KEYS, 'widget'] : WIDGET_KEYS)
        if (attrs[key]) yield* extension(sources, title, attrs, key, 'Components');
      for (const button of buttonsIn(attrs)) yield* extension(sources, title, button, 'action', 'Components');
      for (const key of EVENTS) if (node[key]) yield* extension(sources, title, node, key, 'Functions');
    }
  }
  for (const [dashboard, title] of each('dashboards')) {
    for (const widget of listAt(dashboard, 'widgets'))
      yield* extension(sources, title, widget, 'componentName', 'Components');
  }
}

function* extension(
  sources: Sources,
  title: string,
  holder: Entry,
  key: string,
  kind: 'Components' | 'Functions',
): Issues {
  const name = text(holder[key]);
  if (!name || CORE_WIDGET.test(name) || CORE_ALIASES.includes(name) || sources.extensions.has(name)) return;
  const message = `${title} names the ${kind === 'Functions' ? 'function' : 'component'} ${quote(name)}, which solid-ui does not register.`;
  const remedy = `Write it, and list it under extension${kind} in the module's .ui-module.ts file.`;
  yield { ...issue('unknown-extension', [holder, key], message, remedy), awaits: name };
}

export function* templateBodies({ module, sources, each }: Scope): Issues {
  if (!sources) return;
  for (const [section, folder] of [
    ['emailTemplates', 'email-templates'],
    ['smsTemplates', 'sms-templates'],
  ] as const) {
    for (const [template, title] of each(section)) {
      const body = text(template.body);
      const path = `${sources.folderOf(module.name)}/${folder}/${body}`;
      // Anything but a file's name is the text itself.
      if (!/^[\w./-]+\.(html?|hbs|handlebars|txt)$/.test(body) || sources.has(path)) continue;
      const message = `${title} has no file ${body}, so that name is sent as the message.`;
      yield { ...issue('missing-template', [template, 'body'], message, `Write ${path}.`), awaits: body };
    }
  }
}
