// Jinja's tags, and those that Salt adds.
import type { Place } from "../../errors.ts";
import { didYouMean } from "../../values/nearest.ts";
import { truthy } from "../../values/value.ts";
import { GLOBALS } from "../builtins/globals.ts";
import { CONSTANTS, ExpressionParser } from "./expressions.ts";
import { type Source, tokenize } from "./lexer.ts";
import type { Expression, Parameter, Statement, Target } from "./nodes.ts";

type Tag = (place: Place, name: string) => Statement;

const MARKUP_FILTERS = ["safe", "e", "escape", "forceescape", "tojson", "xmlattr", "urlize", "json", "yaml"];

/** Whether an expression is written so that it gives text that needs no escaping. */
export function isMarkup(node: Expression): boolean {
  if (node.kind === "call") return node.callee.kind === "name" && !GLOBALS.has(node.callee.name);
  return node.kind === "filter" && MARKUP_FILTERS.includes(node.name);
}

const filtered = (name: string, value: Expression): Expression => ({
  kind: "filter",
  name,
  args: [{ value }],
  place: value.place,
});

class Parser extends ExpressionParser {
  #inLoop = false;
  #escaping = false;

  readonly #tags = new Map<string, Tag>([
    ["if", (place) => this.#if(place, place)],
    ["for", (place) => this.#for(place)],
    ["set", (place) => this.#set(place)],
    ["do", (place) => ({ kind: "do", value: this.sequence(), place })],
    ["print", (place) => this.#print(place)],
    ["with", (place) => this.#with(place)],
    ["macro", (place) => this.#namedMacro(place)],
    ["call", (place) => this.#call(place)],
    ["filter", (place) => ({ kind: "print", value: this.#capture("filter", place, true), place })],
    ["include", (place) => this.#include(place)],
    ["from", (place) => this.#from(place)],
    ["extends", (place) => ({ kind: "extends", value: this.expression(), place })],
    ["block", (place) => this.#block(place)],
    ["autoescape", (place) => this.#autoescape(place)],
    ["profile", (place) => this.#profile(place)],
    ...this.#alike(["break", "continue"], this.#jump),
    ...this.#alike(["import", "import_yaml", "import_json", "import_text"], this.#import),
    ...this.#alike(["load_yaml", "load_json", "load_text"], this.#load),
  ]);

  #alike(names: string[], tag: Tag): [string, Tag][] {
    return names.map((name) => [name, tag.bind(this)]);
  }

  /** Statements up to the end of the template, or up to the name of a tag in `ends`. */
  statements(ends: readonly string[] = []): Statement[] {
    const body: Statement[] = [];
    while (this.peek().type !== "end") {
      const { place } = this;
      const { type, text } = this.next();
      if (type === "text") body.push({ kind: "text", text, place });
      else if (type === "tag" && ends.some((end) => this.sees(end))) break;
      else {
        body.push(type === "tag" ? this.#tag(place, ends) : this.#print(place));
        this.close();
      }
    }
    return body;
  }

  #tag(place: Place, ends: readonly string[]): Statement {
    const name = this.name();
    const tag = this.#tags.get(name);
    if (tag) return tag(place, name);
    if (/^(end|else$|elif$)/.test(name)) {
      this.fail(
        ends.length ? `Expected '${ends.at(-1)}', not '${name}'.` : `This '${name}' belongs to no open tag.`,
        place,
      );
    }
    return this.fail(`There is no tag '${name}'.${didYouMean(name, [...ends, ...this.#tags.keys()])}`, place);
  }

  /** From the end of the tag at hand through the name of the one that ends its body. */
  #section(opener: string, place: Place, middles: string[] = []): [body: Statement[], end: string] {
    this.take(":");
    this.close();
    const body = this.statements([...middles, `end${opener}`]);
    if (this.peek().type === "end") this.fail(`The '${opener}' that starts here has no 'end${opener}'.`, place);
    return [body, this.name()];
  }

  #body(opener: string, place: Place): Statement[] {
    return this.#section(opener, place)[0];
  }

  /** Parses a body that `break` can or cannot leave, and gives the names that it reads. */
  #nested<T>(inLoop: boolean, parse: () => T): [T, ReadonlySet<string>] {
    const outer = { inLoop: this.#inLoop, uses: this.uses };
    const uses = new Set<string>();
    [this.#inLoop, this.uses] = [inLoop, uses];
    const parsed = parse();
    [this.#inLoop, this.uses] = [outer.inLoop, outer.uses];
    for (const name of uses) this.uses.add(name);
    return [parsed, uses];
  }

  #variable(): string {
    if (CONSTANTS.has(this.peek().text)) this.fail(`'${this.peek().text}' cannot be assigned to.`);
    return this.name();
  }

  #target(): Target {
    if (!this.take("(")) return this.#variable();
    const inner = this.#targets();
    this.expect(")");
    return inner;
  }

  #targets(): Target {
    const targets = [this.#target()];
    if (!this.sees(",")) return targets[0] as Target;
    while (this.take(",") && !this.sees("in") && !this.sees(")") && !this.sees("=")) targets.push(this.#target());
    return targets;
  }

  #print(place: Place): Statement {
    const value = this.sequence();
    return { kind: "print", value: this.#escaping && !isMarkup(value) ? filtered("escape", value) : value, place };
  }

  #if(place: Place, opened: Place): Statement {
    const test = this.sequence();
    const [yes, end] = this.#section("if", opened, ["elif", "else"]);
    const no = end === "elif" ? [this.#if(this.place, opened)] : end === "else" ? this.#body("if", opened) : [];
    return { kind: "if", test, yes, no, place };
  }

  #for(place: Place): Statement {
    const target = this.#targets();
    this.expect("in");
    const items = this.sequence(() => this.condition());
    const test = this.take("if") ? this.expression() : undefined;
    const recursive = this.take("recursive");
    const usedOutside = this.uses.has("loop");
    const [[body, end], uses] = this.#nested(true, () => this.#section("for", place, ["else"]));
    if (!usedOutside) this.uses.delete("loop");
    const otherwise = end === "else" ? this.#body("for", place) : [];
    return { kind: "for", target, items, test, recursive, looksAhead: uses.has("loop"), body, otherwise, place };
  }

  #jump(place: Place, name: string): Statement {
    if (!this.#inLoop) this.fail(`This '${name}' is not directly inside a loop.`, place);
    return { kind: name as "break" | "continue", place };
  }

  #set(place: Place): Statement {
    const dotted = this.sees(".", 1);
    const first = dotted ? this.name() : "";
    const target = dotted && this.take(".") ? { namespace: first, name: this.name() } : this.#targets();
    if (this.sees("[") || this.sees("."))
      this.fail("'set' takes a name. To change a dict, use {% do d.update(...) %}.");
    const value = this.take("=") ? this.sequence() : this.#capture("set", place, this.take("|"));
    return { kind: "set", target, value, place };
  }

  /** A body as text, through the filters that the opening tag names. */
  #capture(opener: string, place: Place, hasFilter: boolean): Expression {
    const capture: Expression = { kind: "capture", body: [], place };
    let value: Expression = capture;
    for (let more = hasFilter; more; more = this.take("|")) value = this.filter(value);
    [capture.body] = this.#nested(false, () => this.#body(opener, place));
    return value;
  }

  #with(place: Place): Statement {
    const targets: Target[] = [];
    const values: Expression[] = [];
    while (!this.atClose) {
      if (targets.length) this.expect(",");
      targets.push(this.#targets());
      this.expect("=");
      values.push(this.expression());
    }
    return { kind: "with", targets, values, body: this.#body("with", place), place };
  }

  #parameters(): Parameter[] {
    this.expect("(");
    let optional = false;
    return this.listed(")", () => {
      const name = this.#variable();
      if (optional && !this.sees("=")) this.fail(`'${name}' needs a default, since a parameter before it has one.`);
      optional = this.take("=");
      return { name, fallback: optional ? this.expression() : undefined };
    });
  }

  #macro(opener: string, name: string, parameters: Parameter[], place: Place): Expression {
    const [body, uses] = this.#nested(false, () => this.#body(opener, place));
    return { kind: "macro", name, parameters, body, uses, place };
  }

  #namedMacro(place: Place): Statement {
    const name = this.#variable();
    return { kind: "set", target: name, value: this.#macro("macro", name, this.#parameters(), place), place };
  }

  #call(place: Place): Statement {
    const parameters = this.sees("(") ? this.#parameters() : [];
    const value = this.expression();
    if (value.kind !== "call") this.fail("'call' must be followed by a call, such as box().", place);
    value.args.push({ name: "caller", value: this.#macro("call", "caller", parameters, place) });
    return { kind: "print", value, place };
  }

  /** Reads `with context` or `without context`, if it comes. */
  #context(): boolean | undefined {
    const word = this.sees("context", 1) ? this.takeAny(["with", "without"]) : undefined;
    return word === undefined ? undefined : this.take("context") && word === "with";
  }

  #include(place: Place): Statement {
    const template = this.expression();
    const ignoreMissing = this.sees("missing", 1) && this.take("ignore") && this.take("missing");
    return { kind: "include", template, ignoreMissing, withContext: this.#context() ?? true, place };
  }

  #import(place: Place, tag: string): Statement {
    const template = this.expression();
    this.expect("as");
    const target = this.#variable();
    const value: Expression = { kind: "import", template, withContext: this.#context() ?? false, place };
    if (tag === "import") return { kind: "set", target, value, hidden: true, place };
    return { kind: "set", target, value: filtered(tag.replace("import", "load"), value), place };
  }

  #from(place: Place): Statement {
    const template = this.expression();
    this.expect("import");
    const names: [string, string][] = [];
    let withContext: boolean | undefined;
    do {
      withContext = this.#context();
      if (withContext !== undefined) break;
      const name = this.#variable();
      if (name.startsWith("_")) this.fail(`'${name}' cannot be imported: a name that starts with _ is private.`);
      names.push([name, this.take("as") ? this.#variable() : name]);
    } while (this.take(","));
    withContext ??= this.#context() ?? false;
    return { kind: "from", module: { kind: "import", template, withContext, place }, names, place };
  }

  #load(place: Place, tag: string): Statement {
    this.expect("as");
    return { kind: "set", target: this.#targets(), value: filtered(tag, this.#capture("load", place, false)), place };
  }

  #block(place: Place): Statement {
    const [name, scoped, required] = [this.name(), this.take("scoped"), this.take("required")];
    const [body] = this.#nested(false, () => this.#body("block", place));
    this.take(name);
    if (required && body.some((node) => node.kind !== "text" || node.text.trim())) {
      this.fail(`The required block '${name}' must be empty.`, place);
    }
    return { kind: "block", name, scoped, required, body, place };
  }

  #autoescape(place: Place): Statement {
    const wanted = this.expression();
    if (wanted.kind !== "constant") this.fail("'autoescape' takes true or false.", place);
    const outer = this.#escaping;
    this.#escaping = truthy(wanted.value);
    const body = this.#body("autoescape", place);
    this.#escaping = outer;
    return { kind: "with", targets: [], values: [], body, place };
  }

  #profile(place: Place): Statement {
    this.expect("as");
    return { kind: "profile", label: this.expression(), body: this.#body("profile", place), place };
  }
}

export const parse = (source: Source, file: string): Statement[] =>
  new Parser(tokenize(source, file), file).statements();
