// For every row, core reads the model's metadata several times, the user, and each record that the row points at.
// Those reads are nine tenths of its work. Within one request of an import, each is made once.
const { AsyncLocalStorage } = require('node:async_hooks');

const current = new AsyncLocalStorage();
const wrapped = new WeakSet();

async function withSharedReads(service, work) {
  const byName = ({ where }) => typeof where?.singularName === 'string' && Object.keys(where).length === 1;
  share(service.modelMetadataService.modelMetadataRepo, 'findOne', byName);
  for (const subscriber of service.repo.manager.connection.subscribers) {
    if (subscriber.constructor.name === 'CreatedByUpdatedBySubscriber') share(subscriber, 'loadUser');
  }
  const request = { answers: new Map() };
  try {
    return await current.run(request, work);
  } finally {
    // A job that a row started may outlive the request.
    request.answers = undefined;
  }
}

function share(object, method, applies = () => true) {
  const read = object?.[method];
  if (!read || wrapped.has(object)) return;
  wrapped.add(object);
  // This stays for every later request, which must notice nothing of it.
  object[method] = function shared(...args) {
    const answers = current.getStore()?.answers;
    const [argument] = args;
    const isShared = answers && this === object && args.length === 1 && argument && applies(argument);
    if (!isShared) return read.apply(this, args);
    // A user carries every permission, and is known by `sub`.
    const key = method + JSON.stringify(argument.sub ?? argument);
    if (!answers.has(key)) answers.set(key, read.call(object, argument));
    return answers.get(key);
  };
}

/** A stand-in for the service that loads what these rows point at in one query a relation, and prepares a field once. */
async function preparedFor(dtos, service) {
  const { entityManager } = service;
  const loaded = new Map();
  for (const { propertyName, inverseEntityMetadata } of service.repo.metadata.manyToOneRelations) {
    const ids = new Set(dtos.map((dto) => dto[`${propertyName}Id`]).filter(Number.isInteger));
    if (ids.size === 0) continue;
    const { name } = inverseEntityMetadata;
    const records = await entityManager.getRepository(name).findByIds([...ids]);
    for (const record of records) loaded.set(JSON.stringify([name, { id: record.id }]), record);
  }
  const getRepository = (name) => {
    const repository = entityManager.getRepository(name);
    const findOneBy = async (where) =>
      loaded.get(JSON.stringify([name, where])) ?? repository.findOneBy(where);
    return overriding(repository, { findOneBy });
  };
  const managers = new Map();
  return overriding(service, {
    entityManager: overriding(entityManager, { getRepository }),
    fieldCrudManager(field, ...rest) {
      if (!managers.has(field)) managers.set(field, service.fieldCrudManager(field, ...rest));
      return managers.get(field);
    },
  });
}

function overriding(object, members) {
  return Object.create(object, Object.getOwnPropertyDescriptors(members));
}

module.exports = { preparedFor, withSharedReads };
