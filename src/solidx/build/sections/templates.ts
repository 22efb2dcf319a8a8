import pull from 'lodash-es/pull.js';
import type { Blueprint } from '../../blueprint/schema.js';
import type { Module } from '../../metadata/catalog.js';
import { kebabCase, labelFor } from '../../metadata/naming.js';
import { listAt } from '../../metadata/types.js';
import { assign, type Draft } from '../draft.js';
import { addEntry, findEntry } from '../lookup.js';

const FILE_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.-]*\.(html?|hbs|handlebars|txt)$/u;

export function buildTemplates(draft: Draft, module: Module, { templates = [] }: Blueprint): void {
  for (const spec of templates) {
    const place = `template ${spec.name}`;
    const has = (section: string): boolean =>
      listAt(module.document, section).some(({ name }) => name === spec.name);
    const isSms = spec.providerId || (!spec.subject && has('smsTemplates') && !has('emailTemplates'));
    const type = draft.choose(place, spec.type ?? (isSms ? 'sms' : 'email'), ['email', 'sms']);
    if (!type) continue;
    const section = `${type}Templates`;
    const folder = `${draft.site.folderOf(module.name)}/${type}-templates`;
    const existing = findEntry(draft, module, section, spec.name);
    const ownFile = FILE_NAME.test(String(existing?.body)) ? String(existing?.body) : undefined;
    const isShared = (file: string): boolean =>
      listAt(module.document, section).some((other) => other !== existing && other.body === file);

    if (spec.remove) {
      if (!existing) continue;
      pull(module.document[section] as unknown[], existing);
      if (ownFile && !isShared(ownFile)) draft.files.set(`${folder}/${ownFile}`, null);
      draft.note(`A database that already has the ${place} keeps it until "armature up" runs on it.`);
      continue;
    }
    if (type === 'sms' ? spec.subject : spec.providerId)
      draft.fault(place, '`subject` is for an email, and `providerId` for an SMS.');
    if (!existing && (!spec.body || (type === 'email' && !spec.subject))) {
      draft.fault(place, `A new ${type} template needs ${type === 'email' ? '`subject` and ' : ''}\`body\`.`);
      continue;
    }
    const file = ownFile ?? `${kebabCase(spec.name)}.handlebars.${type === 'sms' ? 'txt' : 'html'}`;
    if (spec.body) {
      if (FILE_NAME.test(spec.body))
        draft.fault(place, "`body` is the message's own text. Its file is written for you.");
      if (isShared(file))
        draft.fault(place, `Another template also uses ${file}. Edit that file, or choose another name.`);
      draft.files.set(`${folder}/${file}`, spec.body);
    }
    const displayName = labelFor(spec.name);
    const fresh = { name: spec.name, displayName, description: displayName, active: true, type: 'text' };
    assign(existing ?? addEntry(module.document, section, fresh), {
      description: spec.description,
      subject: spec.subject,
      smsProviderTemplateId: spec.providerId,
      body: spec.body ? file : undefined,
    });
  }
}
