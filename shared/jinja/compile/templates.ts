// Where one template meets another: import, include, extends and blocks.
import { UserError } from "../../errors.ts";
import { didYouMean } from "../../values/nearest.ts";
import { type Code, type Frame, Instance, type Jump, Module, type Run, type Template } from "../frame.ts";
import { asText } from "../native.ts";
import { Callable, type Item, TemplateObject, Undefined } from "../objects.ts";
import { Output } from "../output.ts";
import { after, type Maybe, Pending, type Steps, wait } from "../pending.ts";
import type { NodeOf } from "../syntax/nodes.ts";
import type { Compiler } from "./compiler.ts";
import { callBody } from "./macros.ts";

/** Runs a template, and then those that it extends. */
export function* execute(template: Template, instance: Instance): Steps<void> {
  const { top } = instance;
  const { out } = top;
  instance.addBlocks(template);
  yield* wait(template.body(top));
  const { parent } = instance;
  if (!parent) return;
  [instance.parent, top.out] = [undefined, out];
  top.run.enter("extended");
  yield* execute(parent, instance);
  top.run.leave();
}

function* required(run: Run, names: readonly string[]): Steps<Template> {
  const found = yield* run.find(names);
  if (found) return found;
  throw new UserError(`There is no template ${names.map((name) => `'${name}'`).join(" or ") || "in an empty list"}.`);
}

function* importModule(name: Item, frame: Frame, withContext: boolean): Steps<Item> {
  const { run } = frame;
  const template = yield* required(run, [asText(name)]);
  const known = withContext ? undefined : run.modules.get(template);
  if (known) return known;
  const out = new Output({ file: template.file, line: 1 });
  const module = new Module(new Instance(run, withContext ? frame.snapshot() : run.globals, out), out);
  run.enter("imported");
  yield* execute(template, module.instance);
  run.leave();
  if (!withContext) run.modules.set(template, module);
  return module;
}

export const compileImport =
  (withContext: boolean) =>
  (name: Item, frame: Frame): Maybe<Item> =>
    new Pending(importModule(name, frame, withContext));

export function importNames({ names }: NodeOf<"from">, module: Module, frame: Frame): undefined {
  for (const [name, alias] of names) {
    const found = module.attribute(name);
    const why = (): string =>
      `${module.out.start.file} does not export '${name}'.${didYouMean(name, module.instance.exported)}`;
    frame.set(alias, found === undefined ? frame.run.missing(why) : found, true);
  }
}

export function* include(node: NodeOf<"include">, wanted: Item, frame: Frame): Steps<undefined> {
  const { run } = frame;
  const names = (Array.isArray(wanted) ? wanted.filter((name) => !(name instanceof Undefined)) : [wanted]).map(asText);
  const template = yield* node.ignoreMissing ? run.find(names) : required(run, names);
  if (!template) return;
  run.enter("included");
  yield* execute(template, new Instance(run, node.withContext ? frame.snapshot() : run.globals, frame.out));
  run.leave();
}

export function* extend(name: Item, frame: Frame): Steps<undefined> {
  const { instance, run } = frame;
  if (frame !== instance.top) throw new UserError("'extends' must be at the top level of a template.");
  if (instance.parent) throw new UserError("A template can extend only one other.");
  instance.parent = yield* required(run, [asText(name)]);
  // From here on the parent writes the output.
  frame.out = new Output(run.at);
}

/** The scope and the body of a block's version at some depth of inheritance. */
function blockAt(name: string, depth: number, home: Frame, out: Output): [Code<Jump>, Frame] | undefined {
  const block = home.instance.blocks.get(name)?.[depth];
  if (!block) return undefined;
  if (block.required && depth === 0) throw new UserError(`The required block '${name}' is not filled in.`);
  const frame = home.inner(out);
  frame.set("super", blockCall(name, depth + 1, home) ?? home.run.missing(() => `The block '${name}' has no parent.`));
  return [block.body, frame];
}

class BlockCall extends Callable {
  constructor(
    name: string,
    readonly depth: number,
    readonly home: Frame,
  ) {
    super(name, () =>
      callBody("called", ...(blockAt(name, depth, home, new Output(home.run.at)) as [Code<Jump>, Frame])),
    );
  }

  override attribute(name: string): Item | undefined {
    return name === "super" ? blockCall(this.name, this.depth + 1, this.home) : undefined;
  }
}

const blockCall = (name: string, depth: number, home: Frame): BlockCall | undefined =>
  home.instance.blocks.get(name)?.[depth] && new BlockCall(name, depth, home);

export function compileBlock({ name, scoped, required, body, place }: NodeOf<"block">, compiler: Compiler): Code<Jump> {
  const block = { required, body: compiler.body(body) };
  if (compiler.blocks.has(name)) throw new UserError(`The block '${name}' is defined twice.`, place);
  compiler.blocks.set(name, block);
  return (frame) => {
    const { instance, run } = frame;
    if (instance.parent && frame.out === instance.top.out) return undefined;
    run.at = place;
    const [code, inner] = blockAt(name, 0, scoped ? frame : instance.top, frame.out) as [Code<Jump>, Frame];
    run.enter("called");
    return after(code(inner), () => void run.leave());
  };
}

class Self extends TemplateObject {
  readonly type = "template";

  constructor(readonly top: Frame) {
    super();
  }

  override attribute(name: string): Item | undefined {
    return blockCall(name, 0, this.top);
  }
}

/** The names that depend on where they are read. */
export function implicitName(name: string, frame: Frame): Item | undefined {
  if (name === "self") return new Self(frame.instance.top);
  return name === "show_full_context" ? new Callable(name, () => frame.instance.top.snapshot()) : undefined;
}
