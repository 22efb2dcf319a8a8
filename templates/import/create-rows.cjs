const { preparedFor, withSharedReads } = require('./shared-reads.cjs');

/** A transaction cannot be cut short, so the first is small, and each later one is in proportion to those done. */
const TRANSACTION = { firstRows: 25, growth: 4 };
/** The client sends the rest again, so a slow model neither times out nor holds up an interrupt. */
const ANSWER_WITHIN_MS = 2000;

/** Creates the first of these rows, in order, and gives `{ record }` or `{ error }` for each that it came to. */
function createRows(target, rows) {
  return withSharedReads(target.service, async () => {
    const deadline = Date.now() + ANSWER_WITHIN_MS;
    const outcomes = [];
    while (outcomes.length < rows.length && Date.now() < deadline) {
      const done = outcomes.length;
      const size = target.together ? Math.max(TRANSACTION.firstRows, done * TRANSACTION.growth) : 1;
      outcomes.push(...(await createTogether(target, rows.slice(done, done + size), deadline)));
    }
    return outcomes;
  });
}

async function createOne({ service, toDto }, row) {
  try {
    return { record: await service.create(await toDto(row), []) };
  } catch (error) {
    return { error };
  }
}

/** A transaction that is refused writes nothing, and is halved until the rows at fault stand alone. */
async function createTogether(target, rows, deadline) {
  if (rows.length === 1) return [await createOne(target, rows[0])];
  try {
    const dtos = await Promise.all(rows.map(target.toDto));
    const records = await (await preparedFor(dtos, target.service)).createMany(dtos);
    return records.map((record) => ({ record }));
  } catch (error) {
    // Only then is it unknown whether the rows were written.
    if (error.query === 'COMMIT' && !error.constraint) throw error;
    const half = Math.ceil(rows.length / 2);
    const first = await createTogether(target, rows.slice(0, half), deadline);
    if (first.length < half || Date.now() >= deadline) return first;
    return [...first, ...(await createTogether(target, rows.slice(half), deadline))];
  }
}

module.exports = { createRows };
