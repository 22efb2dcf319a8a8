import { InputError } from '../../runtime/errors.js';
import type { Call, Decorator, Node, NodeList, Property, Statement, TypeScript } from './syntax.js';

/** A TypeScript file around one class. Edits are collected and made at the end, and touch nothing else. */
export class SourceFile {
  private readonly statements: readonly Statement[];
  private readonly declaration: Statement & { members: NodeList };
  private readonly newline: string;
  private readonly edits: { start: number; end: number; text: string }[] = [];
  private readonly newImports = new Map<string, Set<string>>();
  private readonly newMembers = new Map<string, string>();
  private readonly newListItems = new Map<string, string[]>();

  constructor(
    ts: TypeScript,
    private readonly path: string,
    private readonly text: string,
    readonly className: string,
  ) {
    const { statements, parseDiagnostics } = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
    const [fault] = parseDiagnostics;
    if (fault) {
      const line = text.slice(0, fault.start).split('\n').length;
      throw new InputError(`solid-api/${path} has a syntax error at line ${line}. Mend it and try again.`);
    }
    const declaration = statements.find((node) => node.members && node.name?.text === className);
    if (!declaration?.members) {
      throw new InputError(
        `solid-api/${path} has no class ${className}, which SolidX expects there. Restore it and try again.`,
      );
    }
    this.statements = statements;
    this.declaration = declaration as Statement & { members: NodeList };
    this.newline = /\r?\n/.exec(text)?.[0] ?? '\n';
  }

  /** Each imported name, and where it comes from. */
  imports(): Map<string, string> {
    return new Map(
      this.statements.flatMap((node) =>
        (node.importClause?.namedBindings?.elements ?? []).map(
          (item) => [item.name?.text ?? '', node.moduleSpecifier?.text ?? ''] as const,
        ),
      ),
    );
  }

  decorators(): string[] {
    return this.decoratorNodes().map((node) => node.getText());
  }

  members(): Map<string, string> {
    return new Map(this.declaration.members.map((node) => [node.name?.text ?? '', node.getText()]));
  }

  addImports(imports: Map<string, string>): void {
    const present = this.imports();
    for (const [name, from] of imports) {
      if (!present.has(name))
        this.newImports.set(from, (this.newImports.get(from) ?? new Set<string>()).add(name));
    }
  }

  /** `text` is indented as the TypeScript printer does, by four spaces. */
  setMember(name: string, text: string): void {
    const indented = text.replace(/\r?\n {4}/g, `\n${this.indent()}`);
    const old = this.member(name);
    if (!old) this.newMembers.set(name, this.indent() + indented);
    else if (!isSameCode(old.getText(), text)) this.replace(old.getStart(), old.end, indented);
  }

  removeMember(name: string): void {
    const old = this.member(name);
    if (old) this.replace(old.pos, old.end, '');
  }

  renameMember(name: string, next: string): void {
    const old = this.member(name)?.name;
    if (old) this.replace(old.getStart(), old.end, next);
  }

  /** Takes these classes out of the decorator's lists, and out of lists inside those. */
  removeFromLists(classes: Set<string>): void {
    const isListed = (node: Node): boolean => classes.has(node.getText());
    for (const list of this.lists().values()) {
      const inner = (node: Node): NodeList | undefined => (node as Call).arguments?.[0]?.elements;
      const isGone = (node: Node): boolean =>
        isListed(node) || Boolean(inner(node)?.length && inner(node)?.every(isListed));
      this.removeItems(list, isGone);
      for (const node of list) if (!isGone(node)) this.removeItems(inner(node), isListed);
    }
  }

  /** Drops the imports that `before` used and this file does not. */
  removeImportsUnusedSince(before: string): void {
    const body = (text: string): string => text.replace(/^import\s[^'"]*['"][^'"]*['"]/gm, '');
    const [was, is] = [before, this.text].map((text) => new Set(body(text).match(/\w+/g)));
    const isUnused = ({ name }: Node): boolean =>
      Boolean(was?.has(name?.text ?? '') && !is?.has(name?.text ?? ''));
    for (const node of this.statements) {
      const elements = node.importClause?.namedBindings?.elements;
      if (!elements?.length) continue;
      const lineEnd = /^\r?\n/.exec(this.text.slice(node.end))?.[0].length ?? 0;
      if (elements.every(isUnused)) this.replace(node.getStart(), node.end + lineEnd, '');
      else this.removeItems(elements, isUnused);
    }
  }

  replaceDecorators(before: string[], after: string[]): void {
    const nodes = this.decoratorNodes();
    const isIn = (list: string[], text: string): boolean => list.some((other) => isSameCode(other, text));
    for (const node of nodes.filter((each) => isIn(before, each.getText()) && !isIn(after, each.getText()))) {
      this.replace(node.getStart(), node.end + (/^\s*/.exec(this.text.slice(node.end))?.[0].length ?? 0), '');
    }
    const keyword = (this.declaration.modifiers?.[nodes.length] ?? this.declaration).getStart();
    for (const text of after.filter((each) => !isIn(before, each)))
      this.replace(keyword, keyword, `${text}\n`);
  }

  /** Adds what another Nest module imports and lists. */
  register(other: SourceFile): void {
    this.addImports(other.imports());
    for (const [key, nodes] of other.lists()) {
      const present = new Set(
        this.lists()
          .get(key)
          ?.map((node) => node.getText()),
      );
      const added = nodes.map((node) => node.getText()).filter((item) => !present.has(item));
      this.newListItems.set(key, [...(this.newListItems.get(key) ?? []), ...added]);
    }
  }

  /** The text with every edit made. Call it once. */
  print(): string {
    this.insertImports();
    this.insertMembers();
    this.insertListItems();
    let printed = '';
    let done = 0;
    for (const { start, end, text } of this.edits.toSorted((a, b) => a.start - b.start)) {
      printed += this.text.slice(done, start) + text.replaceAll('\n', this.newline);
      done = end;
    }
    return printed + this.text.slice(done);
  }

  private insertImports(): void {
    const declarations = this.statements.filter((node) => node.importClause);
    const lines: string[] = [];
    for (const [from, names] of this.newImports) {
      const clause = declarations.findLast(
        (node) => node.moduleSpecifier?.text === from && !node.importClause?.isTypeOnly,
      )?.importClause;
      const elements = clause?.namedBindings?.elements;
      if (elements?.length) this.append(elements, [...names]);
      else lines.push(`import { ${[...names].join(', ')} } from '${from}';`);
    }
    if (lines.length === 0) return;
    const last = declarations.at(-1);
    const start = this.statements[0]?.getStart() ?? 0;
    if (last) this.replace(last.end, last.end, `\n${lines.join('\n')}`);
    else this.replace(this.text.slice(0, start).trim() ? start : 0, start, `${lines.join('\n')}\n\n`);
  }

  private insertMembers(): void {
    if (this.newMembers.size === 0) return;
    const brace = this.declaration.end - 1;
    const lastCode = this.text.slice(0, brace).trimEnd().length;
    const gap = this.declaration.members.length > 0 ? '\n\n' : '\n';
    this.replace(lastCode, brace, `${gap}${[...this.newMembers.values()].join('\n\n')}\n`);
  }

  private insertListItems(): void {
    const options = this.options();
    const missing: string[] = [];
    for (const [key, items] of this.newListItems) {
      const list = this.lists().get(key);
      const lines = `\n${items.map((item) => `        ${item},\n`).join('')}    `;
      if (!options || (!list && options.some((option) => option.name?.text === key))) {
        throw new InputError(
          `solid-api/${this.path} must give \`${key}\` as a plain list in @Module({ … }), so that models can be added to it.`,
        );
      }
      if (!list) missing.push(`${key}: [${lines}]`);
      else if (list.length > 0) this.append(list, items);
      else this.replace(list.pos, list.pos, lines);
    }
    if (options) this.append(options, missing);
  }

  private removeItems(list: NodeList | undefined, isGone: (node: Node) => boolean): void {
    if (!list?.some(isGone)) return;
    const lastKept = list.findLastIndex((node) => !isGone(node));
    for (const [index, node] of list.entries()) {
      if (index < lastKept && isGone(node)) this.replace(node.pos, (list[index + 1] as Node).pos, '');
    }
    if (lastKept < 0) this.replace(list.pos, list.end, '');
    else this.replace((list[lastKept] as Node).end, (list.at(-1) as Node).end, '');
  }

  /** Continues a list on one line or several, as it is written. */
  private append(list: NodeList, items: string[]): void {
    const last = list.at(-1);
    const margin = last && /\n[ \t]*$/.exec(this.text.slice(last.pos, last.getStart()))?.[0];
    const text = items.map((item) => `,${margin ?? ' '}${item}`).join('');
    if (last) this.replace(last.end, last.end, text);
    else this.replace(list.pos, list.pos, text.slice(1));
  }

  /** The lists in the class's decorator, such as a Nest module's `providers`. */
  private lists(): Map<string, NodeList> {
    return new Map(
      (this.options() ?? []).flatMap(({ name, initializer }) =>
        name && initializer?.elements ? [[name.text, initializer.elements] as const] : [],
      ),
    );
  }

  private options(): NodeList<Property> | undefined {
    return this.decoratorNodes().find((node) => node.getText().startsWith('@Module'))?.expression
      ?.arguments?.[0]?.properties;
  }

  private member(name: string): Node | undefined {
    return this.declaration.members.find((node) => node.name?.text === name);
  }

  private decoratorNodes(): Decorator[] {
    return (this.declaration.modifiers ?? []).filter((node: Node) => node.getText().startsWith('@'));
  }

  private indent(): string {
    const [first] = this.declaration.members;
    return (first && /\n([ \t]+)$/.exec(this.text.slice(first.pos, first.getStart()))?.[1]) ?? '    ';
  }

  private replace(start: number, end: number, text: string): void {
    this.edits.push({ start, end, text });
  }
}

function isSameCode(a: string, b: string): boolean {
  return a.replace(/\s*\n\s*/g, '\n') === b.replace(/\s*\n\s*/g, '\n');
}
