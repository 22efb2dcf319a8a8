import type pg from 'pg';
import { changesInForce } from '../changeset/records.js';
import { text } from '../check/issue.js';
import { entriesOf, nameOf, type Section } from '../check/sections.js';
import { type Module, parseModule } from '../metadata/catalog.js';
import { strings } from '../metadata/types.js';
import type { RetiredRows } from './retired-rows.js';
import { selectIds } from './tables.js';

/** Each section's table, and the expression that gives a row's name. Dependants come first. */
const TABLES: Partial<Record<Section, [table: string, name: string]>> = {
  securityRules: ['ss_security_rule', 'name'],
  scheduledJobs: ['ss_scheduled_job', 'schedule_name'],
  savedFilters: ['ss_saved_fitlers', 'name'],
  modelSequences: ['ss_model_sequence', 'sequence_name'],
  listOfValues: ['ss_list_of_values', "type || '/' || value"],
  emailTemplates: ['ss_email_template', 'name'],
  smsTemplates: ['ss_sms_template', 'name'],
  roles: ['ss_role_metadata', "CASE WHEN name NOT IN ('Admin', 'Internal User', 'Public') THEN name END"],
  menus: ['ss_menu_item_metadata', 'name'],
  actions: ['ss_action_metadata', 'name'],
  views: ['ss_view_metadata', 'name'],
};

const GRANTS = {
  permission: ['ss_permission_metadata', 'ss_role_metadata_permissions_ss_permission_metadata'],
  menu: ['ss_menu_item_metadata', 'ss_menu_item_metadata_roles_ss_role_metadata'],
};

/** What the files gave at a seed. Only this may be taken away later: the admin UI makes entries that no file has. */
export interface SeededEntries {
  modules: string[];
  names: Partial<Record<Section, string[]>>;
  /** Each is a role, and what it was given. */
  grants: Record<keyof typeof GRANTS, [string, string][]>;
}

export function seededEntries(modules: Module[]): SeededEntries {
  const all = (section: Section): Record<string, unknown>[] =>
    modules.flatMap((module) => entriesOf(module, section));
  return {
    modules: modules.map(({ name }) => name),
    names: Object.fromEntries(
      (Object.keys(TABLES) as Section[]).map((section) => [
        section,
        all(section).map((entry) => nameOf(section, entry)),
      ]),
    ),
    grants: {
      permission: all('roles').flatMap((role) =>
        strings(role.permissions).map((name): [string, string] => [text(role.name), name]),
      ),
      menu: all('menus').flatMap((menu) =>
        strings(menu.roles).map((role): [string, string] => [role, text(menu.name)]),
      ),
    },
  };
}

/** Before the first seed by `up`, the database has the files as they were before Armature changed them. */
export function entriesBeforeChanges(root: string): SeededEntries {
  const earliest = new Map<string, string | null>();
  for (const { changeset } of changesInForce(root)) {
    for (const { path, before } of changeset.files) {
      const module = /([^/]+)-metadata\.json$/.exec(path)?.[1];
      if (module) earliest.set(module, before);
    }
  }
  return seededEntries(
    [...earliest].flatMap(([name, file]) => (file === null ? [] : parseModule(name, file))),
  );
}

/** Removes the entries and grants that the files had and no longer have. `renamed` gives an old name's new one. */
export async function revoke(
  client: pg.Client,
  retired: RetiredRows,
  { before, now, renamed }: { before: SeededEntries; now: SeededEntries; renamed: (name: string) => string },
): Promise<void> {
  for (const [kind, [table, links]] of Object.entries(GRANTS) as [keyof typeof GRANTS, string[]][]) {
    const kept = new Set(now.grants[kind].map((grant) => JSON.stringify(grant)));
    const gone = before.grants[kind]
      .map(([role, name]) => [role, renamed(name)])
      .filter((grant) => !kept.has(JSON.stringify(grant)));
    if (gone.length === 0) continue;
    await client.query(
      `DELETE FROM ${links} l USING ss_role_metadata r, ${table} g WHERE r.id = l.ss_role_metadata_id AND g.id = l.${table}_id
       AND r.name <> 'Admin' AND (r.name, g.name) IN (SELECT * FROM unnest($1::text[], $2::text[]))`,
      [gone.map(([role]) => role), gone.map(([, name]) => name)],
    );
  }
  for (const [section, [table, name]] of Object.entries(TABLES) as [Section, [string, string]][]) {
    const kept = new Set(now.names[section]);
    for (const gone of (before.names[section] ?? []).filter((old) => !kept.has(old)).map(renamed)) {
      if (kept.has(gone)) continue;
      // People save filters of their own, under any name.
      const seededOnly = section === 'savedFilters' ? ' AND user_id IS NULL' : '';
      const ids = await selectIds(client, `${table} WHERE ${name} = $1${seededOnly}`, [gone]);
      await retired.retire(`${section} ${gone}`, table, ids);
    }
  }
}
