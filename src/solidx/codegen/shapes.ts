// Most new models and fields differ from an earlier one only in names. So the builder is asked once for each
// shape, with stand-ins for the names.
import { className, kebabCase, modelName } from '../metadata/naming.js';
import type { Field, Model } from '../metadata/types.js';
import type { ModuleJob } from './job.js';

const MODEL = 'armatureModelName';
const TABLE = 'armatureTableName';
const FIELD = 'armatureFieldName';
const INVERSE = 'armatureInverseName';
/** For what no builder is known to write into the code. */
const OTHER = 'armatureOtherName';
const STAND_IN = /armature.?(model|table|field|inverse|other).?name/gi;

interface Shape<Subject> {
  /** The subject, with stand-ins. */
  general: Subject;
  /** What else decides its code. */
  setting: unknown[];
  /** By each spelling of a stand-in. */
  names: Record<string, string | null | undefined>;
}

export class Shapes {
  private readonly made = new Map<string, string>();

  /** What `make` gives for `subject`, which must be plain JSON. */
  async codeFor<Subject, Code>(
    subject: Subject,
    shape: Shape<Subject> | undefined,
    make: (subject: Subject) => Promise<Code>,
  ): Promise<Code> {
    if (!shape || JSON.stringify(subject).search(STAND_IN) >= 0) return make(subject);
    const { general, setting, names } = shape;
    const key = JSON.stringify([general, setting]);
    const json = this.made.get(key) ?? JSON.stringify(await make(general));
    this.made.set(key, json);
    // Another version of the builder may spell a name in another way.
    if (json.match(STAND_IN)?.some((standIn) => !names[standIn])) return make(subject);
    return JSON.parse(
      json.replace(STAND_IN, (standIn) => JSON.stringify(names[standIn]).slice(1, -1)),
    ) as Code;
  }
}

export function modelShape(module: ModuleJob, model: Model): Shape<Model> {
  const others = { pluralName: OTHER, displayName: OTHER, description: OTHER, userKeyFieldUserKey: OTHER };
  return {
    general: { ...model, ...others, singularName: MODEL, tableName: model.tableName && TABLE, fields: [] },
    setting: [module.name],
    names: { ...spellings(model.singularName), [TABLE]: model.tableName },
  };
}

export function fieldShape(module: ModuleJob, model: Model, field: Field): Shape<Field> | undefined {
  const { relationCoModelSingularName: target, relationCoModelFieldName: inverse } = field;
  // A join table, and a class that would import itself, depend on the field's own model too.
  if (field.relationType === 'many-to-many' || target === model.singularName) return undefined;
  return {
    general: {
      ...field,
      name: FIELD,
      displayName: OTHER,
      isUserKey: false,
      selectionStaticValues: field.selectionStaticValues && [`${OTHER}:${OTHER}`],
      relationCoModelSingularName: target && MODEL,
      relationCoModelFieldName: inverse && INVERSE,
    },
    setting: [
      module.name,
      model.dataSourceType,
      model.enableSoftDelete,
      model.draftPublishWorkflow,
      model.internationalisation,
    ],
    names: { ...spellings(target ?? ''), [FIELD]: field.name, [INVERSE]: inverse },
  };
}

function spellings(model: string): Record<string, string | undefined> {
  return {
    // The builder writes it both as it is and in camel case, which the stand-in cannot tell apart.
    [MODEL]: modelName(model) === model ? model : undefined,
    [className(MODEL)]: className(model),
    [kebabCase(MODEL)]: kebabCase(model),
  };
}
