import {
  Composer,
  CST,
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  type SchemaOptions,
} from 'yaml';
import { InputError, messageOf } from '../runtime/errors.js';
import { counted } from '../runtime/text.js';

const DEEPEST_NESTING = 40;
const MOST_TOKENS = 500_000;
/** The library compares each key with all before it, and each alias with every anchor. */
const MOST_ENTRIES = 10_000;
const MOST_REPEATED_CHARACTERS = 2_000_000;

/** Each sets off a run of syntax errors, none of which names it. */
const SLIPS: [RegExp, string][] = [
  [/^```/m, 'it has a Markdown fence. Remove the ``` lines.'],
  [/^ *\t[ \t]*(- |\w+:)/m, 'it is indented with tabs. Replace them with spaces.'],
  [
    /(^ *|\w:)\u00a0/m,
    'it has a no-break space, as text copied from a web page does. Replace it with a plain one.',
  ],
];

interface Fault {
  line: number;
  message: string;
}

/** Its messages never quote a line, which may hold a key. */
export class YamlError extends InputError {
  readonly faults: [Fault, ...Fault[]];

  constructor(first: Fault, others: Fault[] = []) {
    super(`Line ${first.line}: ${first.message}`);
    this.faults = [first, ...others];
  }
}

/** One YAML document within the limits that every YAML input shares. Anything else throws `YamlError`. */
export class YamlText {
  readonly document: Document.Parsed;
  private readonly lines = new LineCounter();

  constructor(source: string, schema: SchemaOptions = {}) {
    // The parser takes a lone CR for text, so one comment would swallow the whole file.
    const text = source.replace(/\r\n?/g, '\n');
    const composer = new Composer({ ...schema, merge: true, logLevel: 'error' });
    const documents = composer.compose(this.tokensOf(text), true, text.length);
    this.document = documents.next().value as Document.Parsed;
    this.refuseErrors(text);
    for (const { contents, range } of documents) {
      if (contents && !(isScalar(contents) && contents.value === null))
        this.refuse(range[0], 'The file holds several YAML documents. Put each in a file of its own.');
    }
    this.limitAliases();
  }

  data(): unknown {
    try {
      return this.document.toJS({ maxAliasCount: -1 });
    } catch (error) {
      return this.refuse(0, notYaml(messageOf(error)));
    }
  }

  /** Where the key at `path` is written, or else the nearest one above it. */
  lineOf(path: readonly PropertyKey[]): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const key of path) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
        : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const place = pair?.key ?? node;
      if (isNode(place) && place.range) offset = place.range[0];
    }
    return this.lines.linePos(offset).line;
  }

  /** One at a time, so that a limit stops the parser before it has spent the time and the memory. */
  private *tokensOf(text: string): Generator<CST.Token> {
    const parser = new Parser(this.lines.addNewLine);
    const over = (limit: string, remedy: string): never =>
      this.refuse(parser.offset, `The file is over the limit of ${limit}. ${remedy}`);
    this.lines.addNewLine(0);
    let count = 0;
    for (const lexeme of new Lexer().lex(text)) {
      for (const token of parser.next(lexeme)) {
        yield token;
        if (token.type === 'error') return;
      }
      const open = parser.stack.at(-1);
      if (parser.stack.length > DEEPEST_NESTING)
        this.refuse(parser.offset, `The file nests deeper than ${DEEPEST_NESTING} levels. Flatten it.`);
      if (CST.isCollection(open) && open.items.length > MOST_ENTRIES + 1)
        over(`${counted(MOST_ENTRIES, 'entry', 'entries')} in one list or map`, 'Split it.');
      if (lexeme !== CST.SCALAR && lexeme[0] !== ' ' && ++count > MOST_TOKENS)
        over(`${counted(MOST_TOKENS, 'value')}, marks and line ends`, 'Split it.');
    }
    yield* parser.end();
  }

  private refuseErrors(text: string): void {
    const { errors } = this.document;
    if (errors.length === 0) return;
    const slips = SLIPS.map(([pattern, message]) => ({ offset: text.search(pattern), message })).filter(
      ({ offset }) => offset >= 0,
    );
    const causes = slips.length > 0 ? slips : errors.map(({ pos, message }) => ({ offset: pos[0], message }));
    const [first, ...others] = causes.map(({ offset, message }) => this.fault(offset, notYaml(message)));
    throw new YamlError(first as Fault, others);
  }

  /** The library's own guard counts uses, and so lets a long list be repeated until memory ends. */
  private limitAliases(): void {
    type Extent = { size: number; depth: number };
    const anchors = new Map<string, Partial<Extent>>();
    let uses = 0;
    let repeated = 0;
    const refuse = (node: Node, cause: string): never => this.refuse(node.range?.[0] ?? 0, cause);
    const measure = (node: unknown, level: number): Extent => {
      if (isPair(node)) return together([node.key, node.value], level);
      if (!isNode(node)) return { size: 1, depth: 0 };
      if ((isAlias(node) || node.anchor) && ++uses > MOST_ENTRIES)
        refuse(node, `The file has over ${counted(MOST_ENTRIES, 'anchor')} and aliases. Use fewer.`);
      if (isAlias(node)) {
        const { size, depth = 0 } = anchors.get(node.source) ?? {};
        if (size === undefined)
          return refuse(
            node,
            notYaml('an alias must follow the end of its anchor. Quote text that starts with *'),
          );
        repeated += size;
        if (repeated > MOST_REPEATED_CHARACTERS)
          refuse(
            node,
            `Its aliases repeat over ${counted(MOST_REPEATED_CHARACTERS, 'character')}. Use fewer.`,
          );
        if (level + depth > DEEPEST_NESTING)
          refuse(node, `With its aliases, the file nests deeper than ${DEEPEST_NESTING} levels. Flatten it.`);
        return { size, depth };
      }
      const anchored = {};
      if (node.anchor) anchors.set(node.anchor, anchored);
      if (!isCollection(node))
        return Object.assign(anchored, { size: String(node.source).length + 2, depth: 0 });
      const { size, depth } = together(node.items, level + 1);
      return Object.assign(anchored, { size: size + 2, depth: depth + 1 });
    };
    const together = (nodes: unknown[], level: number): Extent =>
      nodes
        .map((node) => measure(node, level))
        .reduce((a, b) => ({ size: a.size + b.size, depth: Math.max(a.depth, b.depth) }), {
          size: 0,
          depth: 0,
        });
    measure(this.document.contents, 0);
  }

  private refuse(offset: number, message: string): never {
    throw new YamlError(this.fault(offset, message));
  }

  private fault(offset: number, message: string): Fault {
    return { line: this.lines.linePos(offset).line || 1, message };
  }
}

function notYaml(cause: string): string {
  return `This is not valid YAML: ${cause.replace(/\.$/, '')}.`;
}
