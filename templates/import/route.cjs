// Preloaded into the API. Answers the administrator's requests that are marked `armatureImport`, once they have passed
// the route's guards: many rows to create as the route for one row would, or a few columns of many records.
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { isMainThread } = require('node:worker_threads');
const { createRows } = require('./create-rows.cjs');
const { isAsGenerated, rowsAreIndependent } = require('./own-code.cjs');

const fromProject = createRequire(join(process.cwd(), 'package.json'));
/** Settles once no batch is being saved. */
let saving = Promise.resolve();

// A process or thread that the API starts inherits this preload, and has no use for it.
if (isMainThread && !process.send) install();

function install() {
  try {
    const { prototype } = fromProject('@nestjs/core').NestApplication;
    const { catchError, from } = fromProject('rxjs');
    const { init } = prototype;
    prototype.init = function initWithImports(...args) {
      const intercept = (context, next) => {
        const reply = answer(this, context);
        if (!reply) return next.handle();
        // On a core that is built otherwise a read may throw, and core's own listing then answers it.
        const isRead = context.getHandler().name === 'findMany';
        return isRead ? from(reply).pipe(catchError(() => next.handle())) : from(reply);
      };
      this.useGlobalInterceptors({ intercept });
      return init.apply(this, args);
    };
  } catch (error) {
    console.warn(`Imports will send one row to a request: ${error.message}`);
  }
}

function answer(app, context) {
  if (context.getType() !== 'http') return undefined;
  const { query, body, user } = context.switchToHttp().getRequest();
  const { rows, fields, probe } = body?.armatureImport ?? query?.armatureImport ?? {};
  if (!(fields || probe) || !user?.roles?.includes('Admin')) return undefined;
  const handler = context.getHandler().name;
  const controller = context.getClass();
  if (handler === 'insertMany' && rows) {
    const outcomes = load(app, controller, rows, fields);
    saving = Promise.allSettled([saving, outcomes]).then(() => {});
    return outcomes;
  }
  if (handler !== 'findMany') return undefined;
  if (probe) return describe(app, controller);
  const repo = serviceOf(app, controller)?.repo;
  return repo?.createSecurityRuleAwareQueryBuilder && list(repo, fields.split(','), query);
}

/** Core's listing cannot name fields and relations together, so it would load both records whole, and count all. */
async function list(repo, fields, { limit, filters }) {
  // The batch of an importer that was killed runs on. The next one must see its rows, or it would send them again.
  await saving;
  const related = fields.filter((name) => repo.metadata.findRelationWithPropertyPath(name));
  const select = Object.fromEntries(
    fields.map((name) => [name, related.includes(name) ? { id: true } : true]),
  );
  const records = await (await repo.createSecurityRuleAwareQueryBuilder('entity'))
    .setFindOptions({ select, relations: related, order: { id: 'ASC' }, loadEagerRelations: false })
    .andWhere('entity.id > :after', { after: filters?.id?.$gt ?? 0 })
    .limit(Number(limit))
    .getMany();
  return { records };
}

async function describe(app, controller) {
  if (!isAsGenerated(controller) || !serviceOf(app, controller)) return { takesBatches: false };
  // On a core that is built otherwise this throws, before any row depends on it.
  await targetOf(app, controller);
  return { takesBatches: true };
}

async function load(app, controller, rows, fields) {
  if (!isAsGenerated(controller)) throw new Error(`${controller.name} has a create of its own.`);
  const outcomes = await createRows(await targetOf(app, controller), rows);
  return outcomes.map(({ record, error }) =>
    error
      ? { refusal: [error.getResponse?.().message ?? error.message].flat().join('; ') }
      : { record: Object.fromEntries(fields.map((name) => [name, record?.[name]])) },
  );
}

async function targetOf(app, controller) {
  const service = serviceOf(app, controller);
  const [dto] = Reflect.getMetadata('design:paramtypes', controller.prototype, 'create');
  return {
    service,
    together: await rowsAreIndependent(service, dto, fromProject('class-validator')),
    async toDto(row) {
      let value = { ...row };
      for (const pipe of app.config.getGlobalPipes())
        value = await pipe.transform(value, { type: 'body', metatype: dto });
      return value;
    },
  };
}

function serviceOf(app, controller) {
  try {
    return app.get(controller).service;
  } catch {
    // It is made anew for each request.
    return undefined;
  }
}
