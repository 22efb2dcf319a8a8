import type { Totals } from './state.js';

/** An unknown price is never shown as zero. */
export function formatCost({
  cost,
  modelCalls,
  unpricedCalls,
}: Pick<Totals, 'cost' | 'modelCalls' | 'unpricedCalls'>): string {
  if (unpricedCalls > 0 && unpricedCalls === modelCalls) return 'cost unknown';
  const digits = cost === 0 || cost >= 1 ? 2 : 4;
  const dollars = cost > 0 && cost < 0.0001 ? '<$0.0001' : `$${cost.toFixed(digits)}`;
  return unpricedCalls > 0 ? `${dollars} + unknown` : dollars;
}

/** Local time, year first, since 1/2/2027 reads two ways. A locale's formatter would be most of the cost of a long list. */
export function formatTime(moment: number | string): string {
  const date = new Date(moment);
  const local: string | null = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON();
  return local?.slice(0, 16).replace('T', ' ') ?? 'unknown time';
}
