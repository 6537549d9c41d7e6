import { UserError } from "../../errors.ts";
import { didYouMean } from "../../values/nearest.ts";
import { tuple } from "../../values/value.ts";
import type { Code, Frame, Jump } from "../frame.ts";
import { table } from "../native.ts";
import { type Item, type Kwargs, TemplateObject } from "../objects.ts";
import { Output } from "../output.ts";
import { after, each, type Maybe } from "../pending.ts";
import type { NodeOf } from "../syntax/nodes.ts";
import type { Compiler } from "./compiler.ts";

/** Runs a body one level deeper, and gives its output as text. `frame` must have an output of its own. */
export function callBody(how: string, body: Code<unknown>, frame: Frame): Maybe<Item> {
  frame.run.enter(how);
  return after(body(frame), () => {
    frame.run.leave();
    return frame.captured();
  });
}

interface Definition {
  readonly node: NodeOf<"macro">;
  readonly names: readonly string[];
  /** Which of `varargs`, `kwargs` and `caller` it takes, by reading them. */
  readonly takes: ReadonlySet<string>;
  /** Fills in the defaults, and runs the body. */
  readonly body: Code<Jump>;
}

class Macro extends TemplateObject {
  readonly type = "macro";

  constructor(
    readonly definition: Definition,
    readonly home: Frame,
  ) {
    super();
  }

  override attribute(name: string): Item | undefined {
    const { node, names, takes } = this.definition;
    return table<Item>({
      name: node.name,
      arguments: tuple(names),
      catch_varargs: takes.has("varargs"),
      catch_kwargs: takes.has("kwargs"),
      caller: takes.has("caller"),
    }).get(name);
  }

  override call(args: Item[], kwargs: Kwargs): Maybe<Item> {
    const { node, names, takes, body } = this.definition;
    const frame = this.home.inner(new Output(node.place));
    const surplus = new Map<Item, Item>();
    for (const [i, name] of names.entries()) if (i < args.length) frame.set(name, args[i] ?? null);
    if (takes.has("caller"))
      frame.set(
        "caller",
        frame.run.missing(() => `'${node.name}' was not used in a 'call' block.`),
      );
    for (const [name, item] of kwargs) {
      if (names.indexOf(name) >= args.length || (name === "caller" && takes.has(name))) frame.set(name, item);
      else if (takes.has("kwargs")) surplus.set(name, item);
      else
        this.#refuse(
          names.includes(name) ? `got '${name}' twice.` : `has no argument '${name}'.${didYouMean(name, names)}`,
        );
    }
    if (takes.has("kwargs")) frame.set("kwargs", surplus);
    if (takes.has("varargs")) frame.set("varargs", tuple(args.slice(names.length)));
    else if (args.length > names.length)
      this.#refuse(`takes at most ${names.length} arguments, and got ${args.length}.`);
    return callBody("called", body, frame);
  }

  #refuse(reason: string): never {
    throw new UserError(`The macro '${this.definition.node.name}' ${reason}`);
  }

  override toString(): string {
    return `<Macro '${this.definition.node.name}'>`;
  }
}

export function compileMacro(node: NodeOf<"macro">, compiler: Compiler): Code {
  const names = node.parameters.map(({ name }) => name);
  const takes = new Set(["varargs", "kwargs", "caller"].filter((name) => node.uses.has(name) && !names.includes(name)));
  const parameters = node.parameters.map(({ name, fallback }) => ({
    name,
    fallback: fallback && compiler.expression(fallback),
  }));
  const statements = compiler.body(node.body);

  function fillIn({ name, fallback }: (typeof parameters)[number], frame: Frame): Maybe<undefined> {
    if (frame.variables.has(name)) return undefined;
    const item = fallback
      ? fallback(frame)
      : frame.run.missing(() => `The macro '${node.name}' was given no '${name}'.`);
    return after(item, (found) => void frame.set(name, found));
  }

  const body: Code<Jump> = (frame) => after(each(parameters, fillIn, frame), () => statements(frame));
  const definition = { node, names, takes, body };
  return (frame) => new Macro(definition, frame);
}
