// Prints a Homebrew formula for a tarball from `npm pack` that will be published at an address.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const NODE = 'node@24';

function refuse(message) {
  console.error(`${message}\nUsage: npm run --silent formula -- TARBALL URL HOMEPAGE > armature.rb`);
  process.exit(2);
}

function readTarball(file) {
  try {
    const input = readFileSync(resolve(process.env.INIT_CWD ?? '.', file));
    const read = (path) => execFileSync('tar', ['-xzOf', '-', `package/${path}`], { input, stdio: 'pipe' });
    read('dist/cli.js');
    return { ...JSON.parse(read('package.json')), sha256: createHash('sha256').update(input).digest('hex') };
  } catch {
    refuse(`${file} is not a built Armature. Make one with "npm pack".`);
  }
}

/** Ruby would run what follows a # in a string. */
const quoted = (text) => JSON.stringify(text).replace(/#(?=[{$@])/g, '\\#');

const [file, url, homepage, ...extra] = process.argv.slice(2);
if (!homepage || extra.length > 0) refuse('It takes three arguments.');
for (const address of [url, homepage]) {
  if (!URL.canParse(address)) refuse(`${address} is not a whole address, with its scheme.`);
}
const { version, license, bin, sha256 } = readTarball(file);

process.stdout.write(`class Armature < Formula
  desc "Terminal agent that builds and runs SolidX apps"
  homepage ${quoted(homepage)}
  url ${quoted(url)}
  version ${quoted(version)}
  sha256 "${sha256}"
  license ${quoted(license)}

  depends_on "${NODE}"
  uses_from_macos "python" => :build

  def install
    node = Formula["${NODE}"]
    package = libexec/"lib/node_modules/armature"
    system "npm", "install", *std_npm_args

    # Homebrew runs no install scripts, and this is the only one that is needed.
    ENV["npm_config_build_from_source"] = "true"
    ENV["npm_config_nodedir"] = node.opt_prefix
    cd(package) { system "npm", "rebuild", "better-sqlite3" }

    # SQLite is compiled for this Node, whichever is first on the user's PATH.
    [${Object.keys(bin).map(quoted).join(', ')}].each do |name|
      (bin/name).write <<~SH
        #!/bin/sh
        exec "#{node.opt_bin}/node" "#{package}/dist/cli.js" "$@"
      SH
      chmod 0755, bin/name
    end
  end

  test do
    ENV["ARMATURE_HOME"] = testpath
    ENV["ARMATURE_EMBEDDINGS__PROVIDER"] = "none"
    assert_equal version.to_s, shell_output("#{bin}/armature --version").strip
    system bin/"armature", "memory", "add", "Releases go out on Tuesdays"
    assert_match "Tuesdays", shell_output("#{bin}/armature memory search releases")
  end
end
`);
