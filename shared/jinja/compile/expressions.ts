import { type Place, UserError } from "../../errors.ts";
import { didYouMean } from "../../values/nearest.ts";
import { tuple } from "../../values/value.ts";
import { call, getAttribute, getItem } from "../access.ts";
import type { Code, Frame } from "../frame.ts";
import { counted } from "../memory.ts";
import { asText, refuse } from "../native.ts";
import { type Item, type Kwargs, type Mapping, NO_KWARGS, reprOf, textOf, Undefined } from "../objects.ts";
import { OPERATORS, type Operator, signed } from "../operators.ts";
import { checkSize, Output } from "../output.ts";
import { after, type Maybe } from "../pending.ts";
import { isTrue, iterate, keyIn, slice } from "../protocol.ts";
import type { Argument, Expression, NodeOf } from "../syntax/nodes.ts";
import { isMarkup } from "../syntax/parser.ts";
import { type Compiler, compileAll } from "./compiler.ts";
import { compileMacro } from "./macros.ts";
import { compileImport, implicitName } from "./templates.ts";

/** Evaluates `first`, and then uses its value as the work of `place`. */
export function using<A, B>(first: Code<A>, place: Place, use: (value: A, frame: Frame) => Maybe<B>): Code<B> {
  const next = (value: A, frame: Frame): Maybe<B> => {
    frame.run.at = place;
    return use(value, frame);
  };
  return (frame) => after(first(frame), next, frame);
}

/** A chain of names and constant keys as it was written, for messages. */
function spell(node: Expression): string | undefined {
  if (node.kind === "name") return node.name;
  const object = node.kind === "attribute" || node.kind === "item" ? spell(node.object) : undefined;
  if (object && node.kind === "attribute") return `${object}.${node.name}`;
  if (!object || node.kind !== "item") return undefined;
  return `${object}[${node.key.kind === "constant" ? reprOf(node.key.value) : (spell(node.key) ?? "...")}]`;
}

function compileName(name: string): Code {
  return (frame) => {
    const found = frame.get(name);
    if (found !== undefined) return found;
    const known = (): string[] => [...frame.snapshot().keys()].map(textOf);
    return implicitName(name, frame) ?? frame.run.missing(() => `'${name}' is undefined.${didYouMean(name, known())}`);
  };
}

function makeDict(items: Item[]): Mapping {
  const made: Mapping = new Map();
  for (let i = 0; i < items.length; i += 2) made.set(keyIn(made, items[i] ?? null), items[i + 1] ?? null);
  return made;
}

function concatenate(items: Item[]): string {
  let text = "";
  for (const item of items) text += textOf(item);
  checkSize(text.length);
  return counted(text);
}

function compileCall(
  args: readonly Argument[],
  place: Place,
  compiler: Compiler,
  run: (args: Item[], kwargs: Kwargs, frame: Frame) => Maybe<Item>,
): Code {
  const values = compileAll(
    args.map(({ value }) => value),
    compiler,
  );
  if (args.every(({ name }) => !name)) return using(values, place, (items, frame) => run(items, NO_KWARGS, frame));
  return using(values, place, (items, frame) => {
    let positional: Item[] = [];
    const kwargs = new Map<string, Item>();
    const addKeyword = (item: Item, key: Item): void => {
      if (kwargs.has(asText(key))) throw new UserError(`The argument '${key}' is given twice.`);
      kwargs.set(asText(key), item);
    };
    items.forEach((item, i) => {
      const name = args[i]?.name;
      if (name === undefined) positional.push(item);
      else if (name === "*") positional = positional.concat(iterate(item));
      else if (name === "**") (item instanceof Map ? item : refuse(item, "a mapping after '**'")).forEach(addKeyword);
      else addKeyword(item, name);
    });
    return run(positional, kwargs, frame);
  });
}

function compileFilter({ kind, name, args, place }: NodeOf<"filter" | "test">, compiler: Compiler): Code {
  // Text carries no mark of being safe, so these two go by how their operand is written.
  const operand = args[0]?.value as Expression;
  if (kind === "test" && name === "escaped") return () => isMarkup(operand);
  if (kind === "filter" && (name === "e" || name === "escape") && isMarkup(operand) && operand.kind === "filter") {
    return compiler.expression(operand);
  }
  compiler.need({ kind, name, place });
  return compileCall(args, place, compiler, (items, kwargs, { run }) => run.apply(kind, name, items, kwargs));
}

/** `a < b < c` is `a < b and b < c`, with `b` evaluated once. */
function compileComparison({ first, links, place }: NodeOf<"compare">, compiler: Compiler): Code {
  type Link = (left: Item, frame: Frame) => Maybe<Item>;
  const chain = links.reduceRight((rest: Link | undefined, { operator, operand }): Link => {
    const [holds, right] = [OPERATORS.get(operator) as Operator, compiler.expression(operand)];
    return (left, frame) =>
      after(right(frame), (value) => {
        frame.run.at = place;
        return holds(left, value) && (rest ? rest(value, frame) : true);
      });
  }, undefined);
  return using(compiler.expression(first), place, chain as Link);
}

function compileChoice(node: NodeOf<"choice">, compiler: Compiler): Code {
  const nothing = new Undefined(
    () => `The inline 'if' on line ${node.place.line} was false, and has no 'else'.`,
    false,
  );
  const [yes, no] = [compiler.expression(node.yes), node.no ? compiler.expression(node.no) : (): Item => nothing];
  return using(compiler.expression(node.test), node.place, (test, frame) => (isTrue(test) ? yes(frame) : no(frame)));
}

function compileCapture({ body, place }: NodeOf<"capture">, compiler: Compiler): Code {
  const code = compiler.body(body);
  return (frame) => {
    const inner = frame.inner(new Output(place));
    return after(code(inner), () => inner.captured());
  };
}

export function compileExpression(node: Expression, compiler: Compiler): Code {
  const one = (part: Expression, use: (item: Item, frame: Frame) => Maybe<Item>): Code =>
    using(compiler.expression(part), node.place, use);
  const all = (parts: Expression[], use: (items: Item[], frame: Frame) => Item): Code =>
    using(compileAll(parts, compiler), node.place, use);
  switch (node.kind) {
    case "constant":
      return () => node.value;
    case "name":
      return compileName(node.name);
    case "list":
      return compileAll(node.items, compiler);
    case "tuple":
      return all(node.items, tuple);
    case "dict":
      return all(node.items, makeDict);
    case "concat":
      return all(node.items, concatenate);
    case "attribute": {
      const written = spell(node.object);
      return one(node.object, (object, { run }) => getAttribute(run, object, node.name, written));
    }
    case "item": {
      const written = spell(node.object);
      return all([node.object, node.key], (pair, { run }) => getItem(run, pair[0] ?? null, pair[1] ?? null, written));
    }
    case "slice":
      return all([node.object, ...node.bounds], (parts) => counted(slice(...(parts as [Item, Item, Item, Item]))));
    case "call":
      return compileCall([{ value: node.callee }, ...node.args], node.place, compiler, (items, kwargs, { run }) => {
        run.step();
        return call(items.shift() ?? null, items, kwargs);
      });
    case "filter":
    case "test":
      return compileFilter(node, compiler);
    case "not":
      return one(node.operand, (item) => !isTrue(item));
    case "-":
    case "+":
      return one(node.operand, (item) => signed(item, node.kind === "-" ? -1 : 1));
    case "and":
    case "or": {
      const [right, goesOn] = [compiler.expression(node.right), node.kind === "and"];
      return one(node.left, (left, frame) => (isTrue(left) === goesOn ? right(frame) : left));
    }
    case "binary": {
      const operate = OPERATORS.get(node.operator) as Operator;
      return all([node.left, node.right], (pair) => counted(operate(pair[0] ?? null, pair[1] ?? null)));
    }
    case "compare":
      return compileComparison(node, compiler);
    case "choice":
      return compiler.conditionally(() => compileChoice(node, compiler));
    case "capture":
      return compileCapture(node, compiler);
    case "macro":
      return compileMacro(node, compiler);
    case "import":
      return one(node.template, compileImport(node.withContext));
  }
}
