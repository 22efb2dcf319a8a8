/** A list as OpenTelemetry's variables have it: `a=1,b=two%20words`. */
export function pairsIn(list = ''): Record<string, string> {
  const query = list.replace(/[+&]/g, encodeURIComponent).replaceAll(',', '&');
  const entries = [...new URLSearchParams(query)].map(([key, value]) => [key.trim(), value.trim()]);
  return Object.fromEntries(entries.filter(([key, value]) => key && value));
}
