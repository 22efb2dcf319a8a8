/** What a driver that converses gives. */
export function turnOf(status, text) {
  if (!['done', 'waiting'].includes(status)) throw new Error(`The turn ended as ${status}: ${text}`);
  return { text, waiting: status === 'waiting' };
}
