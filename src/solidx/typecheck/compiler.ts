// The little that we use of the TypeScript compiler, which comes from the project at run time.

export interface SourceFile {
  fileName: string;
  text: string;
  /** What the incremental builder compares to find the changed files. */
  version?: string;
  getLineAndCharacterOfPosition(position: number): { line: number; character: number };
}

export interface Diagnostic {
  category: number;
  code: number;
  messageText: unknown;
  file?: SourceFile;
  start?: number;
}

interface Config {
  fileNames: string[];
  options: object;
  errors: Diagnostic[];
}

export interface Program {
  getSourceFile(file: string): SourceFile | undefined;
  getOptionsDiagnostics(): Diagnostic[];
  getSyntacticDiagnostics(): Diagnostic[];
  getSemanticDiagnostics(only?: SourceFile): Diagnostic[];
}

export interface Entries {
  files: string[];
  directories: string[];
}

export interface Compiler {
  DiagnosticCategory: { Error: number };
  JSDocParsingMode?: { ParseForTypeErrors: number };
  sys: {
    useCaseSensitiveFileNames: boolean;
    readFile(file: string): string | undefined;
    fileExists(file: string): boolean;
    directoryExists(folder: string): boolean;
    realpath(path: string): string;
  };
  matchFiles(
    folder: string,
    extensions: string[],
    excludes: string[] | undefined,
    includes: string[],
    caseSensitive: boolean,
    currentFolder: string,
    depth: number | undefined,
    entriesOf: (folder: string) => Entries,
    realpath: (path: string) => string,
  ): string[];
  getParsedCommandLineOfConfigFile(file: string, overrides: object, host: object): Config | undefined;
  createCompilerHost(options: object): object;
  createSourceFile(file: string, text: string, options: unknown): SourceFile;
  createProgram(rootNames: string[], options: object, host: object, old?: Program): Program;
  createSemanticDiagnosticsBuilderProgram(program: Program, host: object, old?: Program): Program;
  flattenDiagnosticMessageText(message: unknown, newLine: string): string;
}
