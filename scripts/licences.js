import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILES = '{licen[cs]e,copying,notice,third*party}*';

/** The licence of each package that esbuild's metafiles show to have code in a bundle. */
export function licencesOf(metafiles, root) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.map((input) => PACKAGE_FOLDER.exec(input)?.[0]).filter(Boolean));
  const notices = new Set([...folders].map((folder) => noticeOf(join(root, folder))));
  const heading = 'The files in this folder hold code from these packages, each under its own licence.';
  return `${[heading, ...[...notices].sort()].join(`\n\n${'='.repeat(80)}\n`)}\n`;
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author, repository } = JSON.parse(read('package.json'));
  const files = globSync(NOTICE_FILES, { cwd: folder, caseSensitiveMatch: false, expandDirectories: false });
  const texts = files.length > 0 ? files.sort().map(read) : licenceInReadme(folder);
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const facts = [
    `${name} ${version}`,
    license && `Licence: ${license}`,
    author && `Author: ${author.name ?? author}`,
    repository && `Source: ${repository.url ?? repository}`,
  ];
  return [facts.filter(Boolean).join('\n'), ...texts].join('\n\n');
}

function licenceInReadme(folder) {
  const readme = join(folder, 'README.md');
  return (existsSync(readme) && readFileSync(readme, 'utf8').match(/^#* *licen[cs]e$.*/ims)) || [];
}
