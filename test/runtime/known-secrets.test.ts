import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskedStream } from '../../src/runtime/discreet.js';
import { knownSecrets } from '../../src/runtime/known-secrets.js';
import { masksOf } from '../../src/solidx/secrets.js';

const secretsOf = (...masks) => knownSecrets(masks.flat(), () => 'a key');

test('a development password that starts the real one gives none of it away', () => {
  const { mask, seal, unseal } = secretsOf(
    masksOf({ DB_PASSWORD: 'admin' }),
    masksOf({ DB_PASSWORD: 'admin@Prod2027!' }),
  );
  const text = 'DB_PASSWORD=admin@Prod2027!\nDB_PASSWORD=admin\n';
  expect(mask(text)).toBe('DB_PASSWORD=[redacted]\nDB_PASSWORD=[redacted]\n');
  expect(seal(text)).not.toMatch(/admin|Prod/);
  expect(unseal(seal(text))).toBe(text);
});

test('secrets that overlap are masked as one, whole or streamed in pieces of any size', () => {
  const secrets = secretsOf(masksOf({}, ['first-key-1234', '1234-second-key']));
  const text = 'a first-key-1234-second-key, 1234-second-keyfirst-key-1234.';
  expect(secrets.mask(text)).toBe('a [redacted], [redacted][redacted].');
  for (let size = 1; size <= text.length; size++) {
    const shown = [];
    const stream = maskedStream(secrets, (piece) => shown.push(piece));
    for (let at = 0; at < text.length; at += size) stream.write(text.slice(at, at + size));
    stream.end();
    expect(shown.join('')).not.toMatch(/firs|1234|second|key/);
  }
});

test('a secret across wrapped lines is found after lines of any length', () => {
  const { mask } = secretsOf(masksOf({}, ['made-up-key-1234']));
  const encoded = Buffer.from(`${'x'.repeat(38)}made-up-key-1234`).toString('base64');
  const block = `${encoded.slice(0, 60)}\n${encoded.slice(60)}`;
  const property = fc.property(fc.array(fc.nat(130)), (lengths) => {
    const before = lengths.map((length) => `${'.'.repeat(length)}\n`).join('');
    expect(mask(before + block)).toBe(before + mask(encoded));
  });
  expect(mask(encoded)).toContain('[redacted]');
  fc.assert(property, { seed: 1, numRuns: 500 });
});
