// The little that we use of the TypeScript parser, which comes from the project's builder at run time.

export interface Node {
  /** Where the comments and white space before it start. */
  pos: number;
  end: number;
  getStart(): number;
  getText(): string;
  name?: Node & { text: string };
}

export type NodeList<T = Node> = readonly T[] & { pos: number; end: number };

export interface Statement extends Node {
  members?: NodeList;
  modifiers?: NodeList;
  moduleSpecifier?: { text: string };
  importClause?: { isTypeOnly: boolean; namedBindings?: { elements?: NodeList } };
}

export interface Call extends Node {
  arguments?: NodeList<{ elements?: NodeList }>;
}

export interface Property extends Node {
  initializer?: { elements?: NodeList };
}

export interface Decorator extends Node {
  expression?: { arguments?: NodeList<{ properties?: NodeList<Property> }> };
}

export interface TypeScript {
  ScriptTarget: { Latest: number };
  createSourceFile(
    name: string,
    text: string,
    target: number,
    setParents: boolean,
  ): { statements: NodeList<Statement>; parseDiagnostics: { start: number }[] };
}
