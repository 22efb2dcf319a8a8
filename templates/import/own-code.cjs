// Whether a project's own code could tell an import from one request for each row. In doubt, it could.

const GENERATED_CREATE = /^create\((\w+), ?(\w+)\) ?\{\s*return this\.service\.create\(\1, ?\2\);?\s*\}$/;
/** These look at no row but the one that they are given. */
const CORE_SUBSCRIBERS = ['AuditSubscriber', 'ComputedEntityFieldSubscriber', 'CreatedByUpdatedBySubscriber'];
const CORE_CLASSES = ['CRUDService', 'SolidBaseRepository', 'Repository'];

/** True if the route for one row only hands its DTO to the service, with no guard, pipe or interceptor added. */
function isAsGenerated(controller) {
  const { create, insertMany } = controller.prototype;
  if (!insertMany || !GENERATED_CREATE.test(String(create))) return false;
  const added = Reflect.getMetadataKeys(create).filter(
    (key) => !/^(path|method|__interceptors__|swagger\/.*)$/.test(String(key)),
  );
  const parameters = Object.values(Reflect.getMetadata('__routeArguments__', controller, 'create'));
  return (
    added.length === 0 &&
    !Reflect.hasMetadata('__pipes__', controller) &&
    !Reflect.hasMetadata('__interceptors__', controller) &&
    // The one that takes uploads.
    (Reflect.getMetadata('__interceptors__', create) ?? []).length <= 1 &&
    parameters.every(({ data, pipes, factory }) => !data && !factory && pipes.length === 0)
  );
}

/** True if nothing that runs for a row could miss the rows before it, so that many can be saved at once. */
async function rowsAreIndependent(service, dto, validator) {
  const { metadata, manager } = service.repo;
  const subscribers = manager.connection.subscribers.filter((each) => hearsInserts(each, metadata.target));
  const { fields } = await service.loadModel();
  return (
    // For a model that extends the user, newer cores sign the user up in `create`, and not in `createMany`.
    !metadata.parentEntityMetadata &&
    ['create', 'createMany'].every((method) => isCores(service, method)) &&
    ['create', 'save'].every((method) => isCores(service.repo, method)) &&
    metadata.beforeInsertListeners.length + metadata.afterInsertListeners.length === 0 &&
    subscribers.every((each) => CORE_SUBSCRIBERS.includes(each.constructor.name)) &&
    !subscribers.some((each) => computesOn(each, service.modelName)) &&
    !fields.some(({ type }) => type === 'computed') &&
    hasStockValidators(dto, validator)
  );
}

function isCores(object, method) {
  let owner = object;
  while (!Object.hasOwn(owner, method)) owner = Object.getPrototypeOf(owner);
  return CORE_CLASSES.includes(owner.constructor.name);
}

function hearsInserts(subscriber, entity) {
  // It hears of every table. Were it to throw, rows that were saved would look refused, and be saved again.
  if (subscriber.afterTransactionCommit) return true;
  const heard = subscriber.listenTo?.() ?? Object;
  const isHeard = typeof heard !== 'function' || entity === heard || entity.prototype instanceof heard;
  return isHeard && Boolean(subscriber.beforeInsert || subscriber.afterInsert);
}

function computesOn(subscriber, model) {
  if (subscriber.constructor.name !== 'ComputedEntityFieldSubscriber') return false;
  return (subscriber.solidRegistry.getComputedFieldMetadata() ?? [])
    .flatMap((field) => field.computedFieldTriggerConfig)
    .some(({ modelName }) => modelName === model);
}

function hasStockValidators(dto, validator) {
  // The library exports the name of each of its checks.
  const stock = new Set(Object.values(validator));
  return validator
    .getMetadataStorage()
    .getTargetValidationMetadatas(dto, '', false, false)
    .every(({ constraintCls, name }) => !constraintCls || (name && stock.has(name)));
}

module.exports = { isAsGenerated, rowsAreIndependent };
