// The tree of a template. Tags that only combine others have no node: a macro is the assignment of a `macro`
// expression, a filter block prints a filtered `capture`, and `import_yaml` assigns a filtered `import`.
import type { Place } from "../../errors.ts";
import type { Value } from "../../values/value.ts";

export interface Argument {
  readonly value: Expression;
  /** A keyword, `*` or `**`. */
  readonly name?: string;
}

export interface Parameter {
  readonly name: string;
  readonly fallback?: Expression;
}

export type Expression = { readonly place: Place } & (
  | { kind: "constant"; value: Value }
  | { kind: "name"; name: string }
  | { kind: "list" | "tuple" | "dict" | "concat"; items: Expression[] }
  | { kind: "attribute"; object: Expression; name: string }
  | { kind: "item"; object: Expression; key: Expression }
  | { kind: "slice"; object: Expression; bounds: Expression[] }
  | { kind: "call"; callee: Expression; args: Argument[] }
  | { kind: "filter" | "test"; name: string; args: Argument[] }
  | { kind: "not" | "-" | "+"; operand: Expression }
  | { kind: "and" | "or"; left: Expression; right: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  | { kind: "compare"; first: Expression; links: { operator: string; operand: Expression }[] }
  | { kind: "choice"; test: Expression; yes: Expression; no?: Expression }
  | { kind: "capture"; body: Statement[] }
  | { kind: "macro"; name: string; parameters: Parameter[]; body: Statement[]; uses: ReadonlySet<string> }
  | { kind: "import"; template: Expression; withContext: boolean }
);

/** A name, several targets to unpack into, or a namespace's attribute. */
export type Target = string | Target[] | { readonly namespace: string; readonly name: string };

export type Statement = { readonly place: Place } & (
  | { kind: "text"; text: string }
  | { kind: "print" | "do" | "extends"; value: Expression }
  | { kind: "set"; target: Target; value: Expression; hidden?: boolean }
  | { kind: "if"; test: Expression; yes: Statement[]; no: Statement[] }
  | {
      kind: "for";
      target: Target;
      items: Expression;
      test?: Expression;
      recursive: boolean;
      /** Whether the body may ask about the items to come, so that `test` must see them all first. */
      looksAhead: boolean;
      body: Statement[];
      otherwise: Statement[];
    }
  | { kind: "break" | "continue" }
  | { kind: "with"; targets: Target[]; values: Expression[]; body: Statement[] }
  | { kind: "from"; module: Expression; names: [name: string, alias: string][] }
  | { kind: "include"; template: Expression; withContext: boolean; ignoreMissing: boolean }
  | { kind: "block"; name: string; scoped: boolean; required: boolean; body: Statement[] }
  | { kind: "profile"; label: Expression; body: Statement[] }
);

export type NodeOf<Kind extends (Expression | Statement)["kind"]> = (Expression | Statement) & { kind: Kind };
