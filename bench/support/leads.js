export const COMPANIES = 1000;

/** Distinct leads for examples/crm.yaml, as the API takes them. They point at companies 1 to COMPANIES. */
export function leads(count, label) {
  return Array.from({ length: count }, (_, index) => ({
    name: `${label} ${index}`,
    email: `lead${index}@example.com`,
    phone: String(2_000_000 + index),
    stage: ['new', 'won', 'lost'][index % 3],
    value: (index % 9000) + 0.5,
    hot: index % 2 === 0,
    notes: `Call back about order ${index}`,
    companyId: ((index * 7919) % COMPANIES) + 1,
  }));
}

export function leadsCsv(count, label) {
  const lines = leads(count, label).map(({ companyId, ...lead }) => [
    ...Object.values(lead),
    `Company ${companyId}`,
  ]);
  return ['Name,Email,Phone,Stage,Expected value,Hot,Notes,Company', ...lines].join('\n');
}
