import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { leadsCsv } from '../support/leads.js';
import { root } from '../support/sources.js';

const PARSE = `require('papaparse').parse(require('fs').readFileSync(process.argv[1], 'utf8')).data.length`;

export default [
  {
    name: 'A blueprint drafted from a CSV file',
    sizes: [10_000, 100_000],
    unit: 'rows',
    prepare: ({ folder, size }) => writeFileSync(join(folder, 'leads.csv'), leadsCsv(size, 'Lead')),
    through: { headless: (driver) => driver.command(['draft', 'leads.csv']) },
    check: ({ text }) => assert.match(text, /name: email, type: email.*name: expectedValue, type: decimal/s),
    beside: [
      {
        name: 'parsing alone',
        // Starting the program and typing each column may each cost as much as parsing.
        targets: { headless: 0.33 },
        start:
          ({ folder }) =>
          () =>
            execa(process.execPath, ['-p', PARSE, join(folder, 'leads.csv')], { cwd: root }),
        check: ({ stdout }, { size }) => assert.equal(Number(stdout), size + 1),
      },
    ],
  },
];
