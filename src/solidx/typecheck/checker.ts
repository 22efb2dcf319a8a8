import { dirname } from 'node:path';
import { groupBy } from 'lodash-es';
import type { Compiler, Diagnostic, Program, SourceFile } from './compiler.js';
import type { CompileError, Findings, Overlay } from './job.js';
import { isInstalled, OverlayFiles } from './overlay-files.js';

/** Keeps what it parsed and checked, so that a later change costs only the files that it affects. */
export class Checker {
  private readonly files: OverlayFiles;
  private readonly parsed = new Map<string, SourceFile>();
  private parsedWith = '';
  private versions = 0;
  private program: Program | undefined;
  private builder: Program | undefined;

  constructor(
    private readonly ts: Compiler,
    private readonly configFile: string,
  ) {
    this.files = new OverlayFiles(ts, dirname(configFile));
  }

  check(overlay: Overlay): Findings {
    const after = this.errorsWith(overlay, (program, host) => {
      this.builder = this.ts.createSemanticDiagnosticsBuilderProgram(program, host, this.builder);
      return this.builder.getSemanticDiagnostics();
    });
    const leftOut = [...overlay]
      .filter(
        ([file, text]) => text !== null && /\.[cm]?tsx?$/.test(file) && !this.program?.getSourceFile(file),
      )
      .map(([file]) => file);
    const added = after.length > 0 && overlay.size > 0 ? addedErrors(this.errorsBefore(after), after) : [];
    return { added, leftOut };
  }

  /** Only a file that has an error now can have had the same one, so no other is checked again. */
  private errorsBefore(after: CompileError[]): CompileError[] {
    return this.errorsWith(new Map(), (program) =>
      [...new Set(after.flatMap(({ file }) => file ?? []))]
        .flatMap((file) => program.getSourceFile(file) ?? [])
        .flatMap((source) => program.getSemanticDiagnostics(source)),
    );
  }

  private errorsWith(
    overlay: Overlay,
    semantic: (program: Program, host: object) => Diagnostic[],
  ): CompileError[] {
    const { ts, files } = this;
    files.overlay = overlay;
    const getCurrentDirectory = (): string => dirname(this.configFile);
    const unreadable: Diagnostic[] = [];
    const config = ts.getParsedCommandLineOfConfigFile(
      this.configFile,
      {},
      {
        ...files.host,
        getCurrentDirectory,
        onUnRecoverableConfigFileDiagnostic: (diagnostic: Diagnostic) => unreadable.push(diagnostic),
      },
    );
    if (!config) return this.described(unreadable);

    // A file is parsed and bound for one set of options.
    const options = JSON.stringify(config.options);
    if (options !== this.parsedWith) {
      this.parsed.clear();
      this.program = undefined;
      this.builder = undefined;
    }
    this.parsedWith = options;

    const host = {
      ...ts.createCompilerHost(config.options),
      ...files.host,
      useCaseSensitiveFileNames: () => files.host.useCaseSensitiveFileNames,
      getCurrentDirectory,
      jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
      getSourceFile: (file: string, how: object) => this.sourceFile(file, how),
      // What the installed packages import is looked up once, like their text.
      hasInvalidatedResolutions: (file: string) => !isInstalled(file),
    };
    const program = ts.createProgram(config.fileNames, config.options, host, this.program);
    this.program = program;
    return this.described([
      ...config.errors,
      ...program.getOptionsDiagnostics(),
      ...program.getSyntacticDiagnostics(),
      ...semantic(program, host),
    ]);
  }

  private sourceFile(file: string, how: object): SourceFile | undefined {
    const text = this.files.host.readFile(file);
    if (text === undefined) return undefined;
    const known = this.parsed.get(file);
    if (known?.text === text) return known;
    const source = this.ts.createSourceFile(file, text, how);
    source.version = String(++this.versions);
    this.parsed.set(file, source);
    return source;
  }

  private described(diagnostics: Diagnostic[]): CompileError[] {
    return diagnostics
      .filter(({ category }) => category === this.ts.DiagnosticCategory.Error)
      .map(({ code, messageText, file, start = 0 }) => {
        const message = this.ts.flattenDiagnosticMessageText(messageText, '\n');
        if (!file) return { line: 0, code, message, source: '' };
        const { line, character } = file.getLineAndCharacterOfPosition(start);
        const end = file.text.indexOf('\n', start);
        const source = file.text.slice(start - character, end < 0 ? undefined : end).trim();
        return { file: file.fileName, line: line + 1, code, message, source };
      });
  }
}

/** Lines move, so an old error is known by its file and code with its line's text, its message, or both. */
function addedErrors(before: CompileError[], after: CompileError[]): CompileError[] {
  const old = new Set(before);
  let added = after;
  for (const parts of [['message', 'source'], ['message'], ['source']] as const) {
    const keyOf = (error: CompileError): string =>
      JSON.stringify([error.file, error.code, ...parts.map((part) => error[part])]);
    const unmatched = groupBy([...old], keyOf);
    added = added.filter((error) => {
      const match = unmatched[keyOf(error)]?.pop();
      return !(match && old.delete(match));
    });
  }
  return added;
}
