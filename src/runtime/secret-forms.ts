/** A shorter piece of an encoding could be chance. */
const SHORTEST_FORM = 8;
const SHORTEST_LINE = 16;

/** The ways in which programs commonly write a secret: as it is, quoted, in a URL, in hex and in base64. */
export function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inUrl = encodeURIComponent(secret.toWellFormed());
  const hex = bytes.toString('hex');
  const encoded = [
    JSON.stringify(secret).slice(1, -1),
    inUrl,
    inUrl.replace(/%\w\w/g, (code) => code.toLowerCase()),
    new URLSearchParams({ s: secret }).toString().slice(2),
    hex,
    hex.toUpperCase(),
    ...base64Forms(bytes).flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]),
    // A key of many lines may be printed a line at a time.
    ...secret.split(/\r?\n/).filter((line) => line.length >= SHORTEST_LINE && !line.startsWith('-----')),
  ];
  return [...new Set([secret, ...encoded.filter((form) => form.length >= SHORTEST_FORM)])];
}

/** Inside longer data a secret starts at one of three offsets. Each form is the characters that it alone decides. */
function base64Forms(bytes: Buffer): string[] {
  return [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
}
