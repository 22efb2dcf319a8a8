/** The module `shop`, with models of 12 fields. */
export function shopBlueprint(count, prefix = 'item') {
  const models = Array.from({ length: count }, (_, index) => ({
    name: modelName(index, prefix),
    fields: [
      { name: 'name', type: 'shortText', required: true, unique: true },
      { name: 'code', type: 'shortText', max: 20 + index },
      { name: 'email', type: 'email' },
      { name: 'notes', type: 'longText' },
      { name: 'quantity', type: 'int', default: String(index) },
      { name: 'price', type: 'decimal' },
      { name: 'active', type: 'boolean' },
      { name: 'startsOn', type: 'date' },
      { name: 'seenAt', type: 'datetime' },
      { name: 'details', type: 'json' },
      { name: 'status', type: 'selectionStatic', values: ['open', 'closed'], default: 'open' },
      { name: 'owner', type: 'relation', to: 'user' },
    ],
  }));
  return { module: 'shop', models };
}

export function modelName(index, prefix = 'item') {
  return `${prefix}${String.fromCharCode(65 + (index % 26), 97 + Math.floor(index / 26))}x`;
}
