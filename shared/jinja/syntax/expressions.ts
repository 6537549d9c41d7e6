// Jinja's expression grammar, from the loosest binding to the tightest.
import type { Value } from "../../values/value.ts";
import type { Argument, Expression } from "./nodes.ts";
import { Reader } from "./reader.ts";

export const CONSTANTS = new Map<string, Value>(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);
const COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "in"];
/** What `loop` knows without the items to come. */
const LOOP_PAST = ["index", "index0", "first", "previtem", "depth", "depth0", "cycle", "changed"];

export class ExpressionParser extends Reader {
  /** The names read so far in the body at hand. `loop` counts only where it may look ahead. */
  protected uses = new Set<string>();

  /** Expressions between commas make a tuple, with or without brackets. */
  sequence(item = (): Expression => this.expression()): Expression {
    const { place } = this;
    const items = [item()];
    if (!this.sees(",")) return items[0] as Expression;
    while (this.take(",") && !this.atClose && !this.sees(")")) items.push(item());
    return { kind: "tuple", items, place };
  }

  expression(): Expression {
    const { place } = this;
    let yes = this.condition();
    while (this.take("if")) {
      const test = this.condition();
      yes = { kind: "choice", test, yes, no: this.take("else") ? this.expression() : undefined, place };
    }
    return yes;
  }

  /** An expression that stops before `if`. */
  condition(): Expression {
    return this.#logical("or", () => this.#logical("and", () => this.#negation()));
  }

  #logical(kind: "and" | "or", operand: () => Expression): Expression {
    let left = operand();
    while (this.take(kind)) left = { kind, left, place: left.place, right: operand() };
    return left;
  }

  #negation(): Expression {
    const { place } = this;
    if (this.take("not")) return { kind: "not", operand: this.#negation(), place };
    const first = this.#sum();
    const links = [];
    for (let operator = this.#comparison(); operator; operator = this.#comparison()) {
      links.push({ operator, operand: this.#sum() });
    }
    return links.length ? { kind: "compare", first, links, place } : first;
  }

  #comparison(): string | undefined {
    return this.sees("in", 1) && this.take("not") && this.take("in") ? "not in" : this.takeAny(COMPARISONS);
  }

  #binary(operators: readonly string[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator = this.takeAny(operators); operator; operator = this.takeAny(operators)) {
      left = { kind: "binary", operator, left, place: this.place, right: operand() };
    }
    return left;
  }

  #sum(): Expression {
    return this.#binary(["+", "-"], () => {
      const { place } = this;
      const items = [this.#product()];
      while (this.take("~")) items.push(this.#product());
      return items.length > 1 ? { kind: "concat", items, place } : (items[0] as Expression);
    });
  }

  #product(): Expression {
    return this.#binary(["*", "/", "//", "%"], () => this.#binary(["**"], () => this.#filtered(this.#signed())));
  }

  #signed(): Expression {
    const { place } = this;
    const kind = this.takeAny(["-", "+"]) as "-" | "+" | undefined;
    return kind ? { kind, operand: this.#signed(), place } : this.#postfix(this.#primary());
  }

  #primary(): Expression {
    const { place } = this;
    const { type, number = null } = this.peek();
    if (type === "name") return this.#named();
    if (type === "number" && this.next()) return { kind: "constant", value: number, place };
    if (type === "string") {
      let value = "";
      while (this.peek().type === "string") value += this.next().text;
      return { kind: "constant", value, place };
    }
    if (this.take("[")) return { kind: "list", items: this.listed("]", () => this.expression()), place };
    if (this.sees("{") && !this.sees("{", 1) && this.next()) {
      return { kind: "dict", items: this.listed("}", () => this.#pair()).flat(), place };
    }
    if (!this.take("(")) this.unexpected("an expression");
    const inner: Expression = this.sees(")") ? { kind: "tuple", items: [], place } : this.sequence();
    this.expect(")");
    return inner;
  }

  #named(): Expression {
    const { place } = this;
    const name = this.name();
    const value = CONSTANTS.get(name);
    if (value !== undefined) return { kind: "constant", value, place };
    if (name !== "loop" || !this.sees(".") || !LOOP_PAST.includes(this.peek(1).text)) this.uses.add(name);
    return { kind: "name", name, place };
  }

  #pair(): Expression[] {
    const key = this.expression();
    this.expect(":");
    return [key, this.expression()];
  }

  #postfix(start: Expression): Expression {
    for (let object = start; ; ) {
      const { place } = this;
      if (this.sees("(")) object = { kind: "call", callee: object, args: this.#arguments(), place };
      else if (this.take("[")) object = this.#subscript(object);
      else if (!this.take(".")) return object;
      else if (this.peek().type === "number") object = { kind: "item", object, key: this.#primary(), place };
      else object = { kind: "attribute", object, name: this.name(), place };
    }
  }

  #subscript(object: Expression): Expression {
    const { place } = this;
    const none: Expression = { kind: "constant", value: null, place };
    const bound = (): Expression => (this.sees(":") || this.sees("]") ? none : this.expression());
    const first = this.sees(":") ? none : this.expression();
    if (this.take(":")) {
      const bounds = [first, bound(), this.take(":") ? bound() : none];
      this.expect("]");
      return { kind: "slice", object, bounds, place };
    }
    if (this.take(",")) {
      const items = [first, ...this.listed("]", () => this.expression())];
      return { kind: "item", object, key: { kind: "tuple", items, place }, place };
    }
    this.expect("]");
    return { kind: "item", object, key: first, place };
  }

  #arguments(): Argument[] {
    if (!this.take("(")) return [];
    let pastPositional = false;
    return this.listed(")", () => {
      const keyword = this.peek().type === "name" && this.sees("=", 1);
      const name = keyword ? this.name() : this.takeAny(["*", "**"]);
      if (keyword) this.expect("=");
      if (!name && pastPositional) this.fail("A positional argument cannot follow a keyword or a starred one.");
      pastPositional = name !== undefined;
      return { name, value: this.expression() };
    });
  }

  #filtered(start: Expression): Expression {
    for (let value = start; ; ) {
      if (this.take("|")) value = this.filter(value);
      else if (this.take("is")) value = this.#test(value);
      else if (this.sees("(")) value = { kind: "call", callee: value, place: this.place, args: this.#arguments() };
      else return value;
    }
  }

  #dottedName(): string {
    let name = this.name();
    while (this.take(".")) name += `.${this.name()}`;
    return name;
  }

  /** What follows a `|`. */
  filter(value: Expression): Expression {
    return { kind: "filter", place: this.place, name: this.#dottedName(), args: [{ value }, ...this.#arguments()] };
  }

  #test(value: Expression): Expression {
    const { place } = this;
    const negated = this.take("not");
    const name = this.#dottedName();
    const { type, text } = this.peek();
    const isWord = type === "name" && !["else", "or", "and", "if", "is", "recursive"].includes(text);
    const bare = isWord || type === "string" || type === "number" || this.sees("[") || this.sees("{");
    const args = [{ value }, ...(bare ? [{ value: this.#postfix(this.#primary()) }] : this.#arguments())];
    const operand: Expression = { kind: "test", name, args, place };
    return negated ? { kind: "not", operand, place } : operand;
  }
}
