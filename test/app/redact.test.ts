import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createSecrets, withholdProjectSecrets } from '../../src/app/redact.js';
import { sealKey } from '../../src/config/seal-key.js';
import { childEnvironment } from '../../src/config/secrets.js';
import { maskedStream } from '../../src/runtime/discreet.js';
import { tempFolder } from '../support/temp.js';

function projectWith(env) {
  const folder = tempFolder();
  const file = join(folder, 'solid-api/.env');
  mkdirSync(join(folder, 'solid-api'));
  writeFileSync(file, env);
  const secretsIn = createSecrets(['sk-own-123456'], sealKey(tempFolder(), undefined));
  return { file, folder, secrets: () => secretsIn(folder), redact: (text) => secretsIn(folder).mask(text) };
}

it("masks Armature's secrets and the project's, wherever they stand", () => {
  const { redact } = projectWith(
    '\uFEFFIAM_JWT_SECRET="a1b2$&c3d4e5"\r\nDATABASE_URL=postgres://app:p4ss@w0rd!@db/app\r\nPORT=3000\r\n',
  );
  expect(redact('sk-own-123456 a1b2$&c3d4e5 p4ss@w0rd! 3000')).toBe('[redacted] [redacted] [redacted] 3000');
});

it('masks a password that is an ordinary word only where it is given as one', () => {
  const { redact } = projectWith('DEFAULT_DATABASE_PASSWORD=postgres\n');
  expect(
    redact('DEFAULT_DATABASE_PASSWORD=postgres postgres://u:postgres@h "dataSourceType": "postgres"'),
  ).toBe('DEFAULT_DATABASE_PASSWORD=[redacted] postgres://u:[redacted]@h "dataSourceType": "postgres"');
});

it('notices a secret that is added later', () => {
  const { file, redact } = projectWith('');
  expect(redact('n3w-s3cret')).toBe('n3w-s3cret');
  writeFileSync(file, 'ADMIN_PASSWORD=n3w-s3cret');
  utimesSync(file, 1, 1);
  expect(redact('n3w-s3cret')).toBe('[redacted]');
});

const SECRET = 'p@ss/w0rd+"9?>>~x';
const ENV = `ADMIN_PASSWORD='${SECRET}'\nDB_PASSWORD=postgres\n`;
const pieces = fc.array(
  fc.constantFrom(
    SECRET,
    'sk-own-123456',
    'sk-own',
    'p@ss',
    'p',
    's',
    ' ',
    '\n',
    ':postgres@',
    '[redacted:',
    ':',
    '0123456789abcdef]',
  ),
  { maxLength: 12 },
);

it('reads every .env file of the project, but not an example', () => {
  const { folder, redact } = projectWith('');
  writeFileSync(join(folder, '.env'), 'A_TOKEN=in-the-root-1');
  writeFileSync(join(folder, 'solid-api/.env.production'), 'A_TOKEN=in-production-1');
  writeFileSync(join(folder, 'solid-api/.env.example'), 'A_TOKEN=change-me-1');
  expect(redact('in-the-root-1 in-production-1 change-me-1')).toBe('[redacted] [redacted] change-me-1');
});

it('masks a secret that is quoted, in a URL or in hex', () => {
  const { redact } = projectWith(ENV);
  const forms = [
    JSON.stringify(SECRET).slice(1, -1),
    encodeURIComponent(SECRET),
    Buffer.from(SECRET).toString('hex'),
  ];
  expect(forms.map(redact)).toEqual(forms.map(() => '[redacted]'));
});

it('masks a secret in base64, at any offset and across wrapped lines', () => {
  const { redact } = projectWith(ENV);
  for (let offset = 0; offset < 120; offset++) {
    const bytes = Buffer.from(`${'x'.repeat(offset)}${SECRET} and more`);
    for (const text of [bytes.toString('base64url'), bytes.toString('base64').replace(/.{76}/g, '$&\n')])
      expect(redact(text)).toContain('[redacted]');
  }
  const harmless = `${'QUJD'.repeat(19)}\n`.repeat(3);
  expect(redact(harmless)).toBe(harmless);
});

it('gives back exactly the text that was sealed, and stores no secret', () => {
  const { seal, unseal } = projectWith(ENV).secrets();
  const property = fc.property(pieces, (parts) => {
    const text = parts.join('');
    expect(seal(text)).not.toMatch(/w0rd|123456(?!7)|postgres/);
    expect(unseal(seal(text))).toBe(text);
  });
  fc.assert(property, { seed: 5, numRuns: 300 });
});

it('refuses to unseal a secret that has changed since', () => {
  const { file, secrets } = projectWith(ENV);
  const sealed = secrets().seal(SECRET);
  writeFileSync(file, 'ADMIN_PASSWORD=an0ther-one');
  expect(() => secrets().unseal(sealed)).toThrow('has changed');
});

it('streams no secret, however it is cut, and loses no other text', () => {
  const secrets = projectWith(ENV).secrets();
  const property = fc.property(pieces, fc.integer({ min: 1, max: 9 }), (parts, size) => {
    const text = parts.join('');
    let shown = '';
    const stream = maskedStream(secrets, (piece) => {
      shown += piece;
    });
    for (let at = 0; at < text.length; at += size) stream.write(text.slice(at, at + size));
    stream.end();
    const withoutStarts = (masked) => masked.replace(/(p@s|p@|p|sk-|sk|s)+(?=\[redacted\])/g, '');
    expect(shown).not.toMatch(/w0rd|n-123|postgres/);
    if (secrets.mask(text) === text) expect(shown).toBe(text);
    else if (!text.includes(':postgres@'))
      expect(withoutStarts(shown)).toBe(withoutStarts(secrets.mask(text)));
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

it('seals alike only where the key is shared, and refuses a weak one', () => {
  const sealed = (home, given) => createSecrets([SECRET], sealKey(home, given))(tempFolder()).seal(SECRET);
  const [one, two, shared] = [tempFolder(), tempFolder(), 'f3a9c1d27be04455'];
  expect(sealed(one)).toBe(sealed(one));
  expect(sealed(one)).not.toBe(sealed(two));
  expect(sealed(one, shared)).toBe(sealed(two, shared));
  expect(() => sealed(one, 'short')).toThrow('16 characters');
});

it("keeps from children the project's secrets that solidctl passes on, and nothing else", () => {
  const { folder } = projectWith('DB_USER=postgres\nDB_PASSWORD=postgres\nIAM_JWT_SECRET=my-shop-2027\n');
  const kept = { DB_USER: 'postgres', PATH: '/srv/my-shop-2027/bin' };
  const secrets = {
    DB_PASSWORD: 'postgres',
    IAM_JWT_SECRET: 'my-shop-2027',
    DATABASE_URL: 'postgresql://postgres:postgres@db/app',
  };
  withholdProjectSecrets(folder, { ...kept, ...secrets });
  expect(childEnvironment({ ...kept, ...secrets })).toEqual(kept);
});
