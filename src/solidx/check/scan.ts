// Reads declarations out of TypeScript by pattern, since loading a parser takes longer than a whole check may.
// Where a pattern cannot tell, it errs towards "this exists".

const STRING_OR_COMMENT =
  /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`)|\/\/.*|\/\*[\s\S]*?\*\//g;
const IMPORT = /^\s*(?:import|export)\s+(?:type\s+)?\{[^}]*\}/gm;
const CLASS = /\bclass\s+(\w+)(?:<[^>{]*>)?(\s+extends\b)?/g;
const COLUMN_DECORATOR = /@(Column|PrimaryColumn|ManyToOne|OneToMany|ManyToMany)\(/;

interface DeclaredClass {
  name: string;
  /** The code between the class before it and this one, which holds its decorators. */
  preamble: string;
  /** Undefined if it inherits some. */
  methods: Set<string> | undefined;
  /** What its `name()` returns, if that is a plain string. */
  statedName: string | undefined;
}

export interface Backend {
  /** By class name, and by stated name. */
  classes: Map<string, DeclaredClass>;
  /** The classes that are in a list, such as a module's `providers`. */
  listed: Set<string>;
  dataSources: Set<string>;
}

export interface Entity {
  table: string | undefined;
  /** Each property with the decorators above it. */
  properties: Map<string, string>;
}

export function withoutComments(code: string): string {
  return code.replace(STRING_OR_COMMENT, '$1');
}

export function scanBackend(files: string[]): Backend {
  const declared = files.flatMap(classesIn);
  const bodies = files.map((code) => code.replace(IMPORT, ''));
  return {
    classes: new Map([
      ...declared.flatMap((each) => (each.statedName ? [[each.statedName, each] as const] : [])),
      ...declared.map((each) => [each.name, each] as const),
    ]),
    listed: captures(bodies, /(?:[[,]|useClass:)\s*([A-Z]\w*)(?=\s*[,\]}])/g),
    dataSources: captures(
      bodies.filter((code) => /SolidDatabaseModule|TypeOrmModule\.forRoot|new DataSource/.test(code)),
      /["'`]([\w-]+)["'`]/g,
    ),
  };
}

function classesIn(code: string): DeclaredClass[] {
  const matches = [...code.matchAll(CLASS)];
  return matches.map(({ 1: name = '', 2: inherits, index }, position) => {
    const body = code.slice(index, matches[position + 1]?.index);
    return {
      name,
      preamble: code.slice(matches[position - 1]?.index ?? 0, index),
      methods: inherits ? undefined : captures([body], /(?<![.@\w])(\w+)\s*[(<]/g),
      statedName: /\bname\(\)[^{;]*\{\s*return\s+["'`]([^"'`$]+)["'`]/.exec(body)?.[1],
    };
  });
}

export function scanExtensions(files: string[]): Set<string> {
  const registering = files
    .filter((code) => /registerExtension|extension(Component|Function)/i.test(code))
    .map((code) => code.replace(/^\s*import\b[^"']*["'].*/gm, ''));
  return new Set([
    ...captures(registering, /["'`]([\w .:-]+)["'`]/g),
    ...captures(registering, /\b(\w+)\.name\b/g),
  ]);
}

export function scanEntity(code: string): Entity {
  const properties = new Map<string, string>();
  const body = code.slice(code.search(CLASS));
  let from = 0;
  // A property follows a decorator's bracket or another member; a key of a decorator's options does not.
  for (const match of body.matchAll(
    /(?<=[);}])\s+(?:(?:public|readonly|declare|override)\s+)*(\w+)[?!]?\s*[:=]/g,
  )) {
    const decorators = body.slice(from, match.index);
    if (COLUMN_DECORATOR.test(decorators)) properties.set(match[1] ?? '', decorators);
    from = match.index + match[0].length;
  }
  return { table: /@Entity\(\s*(?:\{\s*name:\s*)?["'`]([^"'`]+)/.exec(code)?.[1], properties };
}

function captures(texts: string[], pattern: RegExp): Set<string> {
  return new Set(texts.flatMap((code) => Array.from(code.matchAll(pattern), (match) => match[1] ?? '')));
}
