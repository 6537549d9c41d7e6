import { ArgumentError, UserError } from "../../errors.ts";
import type { Code, Frame, Jump } from "../frame.ts";
import { Callable, type Item, TemplateObject } from "../objects.ts";
import { Output } from "../output.ts";
import { after, collect, each, type Maybe } from "../pending.ts";
import { isTrue, iterate, same } from "../protocol.ts";
import type { NodeOf } from "../syntax/nodes.ts";
import { assign } from "./assign.ts";
import type { Compiler } from "./compiler.ts";
import { callBody } from "./macros.ts";

/** The `loop` variable. */
class Loop extends TemplateObject {
  readonly type = "loop";
  index = -1;
  /** Whether any turn ran to its end. In Jinja, `else` runs unless one did. */
  completed = false;
  #previous?: Item;
  #current?: Item;
  #watched?: Item[];

  constructor(
    readonly all: readonly Item[],
    readonly depth: number,
    readonly descend?: (items: Item) => Maybe<Item>,
  ) {
    super();
  }

  advance(item: Item): void {
    this.index++;
    this.#previous = this.#current;
    this.#current = item;
  }

  override attribute(name: string): Item | undefined {
    const { index, all } = this;
    switch (name) {
      case "index":
        return index + 1;
      case "index0":
        return index;
      case "revindex":
        return all.length - index;
      case "revindex0":
        return all.length - index - 1;
      case "first":
        return index === 0;
      case "last":
        return index === all.length - 1;
      case "length":
        return all.length;
      case "depth":
        return this.depth + 1;
      case "depth0":
        return this.depth;
      case "previtem":
        return this.#previous;
      case "nextitem":
        return all[index + 1];
      case "cycle":
        return new Callable(name, (choices) => this.#cycle(choices));
      case "changed":
        return new Callable(name, (items) => this.#changed(items));
      default:
        return undefined;
    }
  }

  #cycle(choices: Item[]): Item {
    if (!choices.length) throw new ArgumentError("it needs at least one item.");
    return choices[this.index % choices.length] ?? null;
  }

  #changed(items: Item[]): boolean {
    const changed = !this.#watched || !same(this.#watched, items);
    this.#watched = items;
    return changed;
  }

  override call([items = null]: Item[]): Maybe<Item> {
    if (!this.descend) throw new UserError("Only a loop that is marked 'recursive' can be called.");
    return this.descend(items);
  }
}

/** True stops the loop. */
function endTurn(jump: Jump, loop: Loop): true | undefined {
  loop.completed ||= jump === undefined;
  return jump === "break" || undefined;
}

export function compileLoop(node: NodeOf<"for">, compiler: Compiler): (items: Item, frame: Frame) => Maybe<Jump> {
  const test = node.test && compiler.expression(node.test);
  const [body, otherwise] = [compiler.body(node.body), compiler.body(node.otherwise)];

  function scopeOf(item: Item, frame: Frame): Frame {
    frame.run.at = node.place;
    frame.run.step();
    const inner = frame.inner();
    assign(node.target, item, inner);
    return inner;
  }

  /** `admits` is asked turn by turn, so that it sees what earlier turns did. */
  function turns(items: Item[], frame: Frame, depth: number, admits?: Code): Maybe<Jump> {
    const descend = (children: Item): Maybe<Item> =>
      callBody("called", (inner) => start(children, inner, depth + 1), frame.inner(new Output(node.place)));
    const loop = new Loop(items, depth, node.recursive ? descend : undefined);
    const take = (item: Item, inner: Frame): Maybe<true | undefined> => {
      loop.advance(item);
      inner.set("loop", loop);
      return after(body(inner), endTurn, loop);
    };
    const turn = (item: Item): Maybe<true | undefined> => {
      const inner = scopeOf(item, frame);
      return admits
        ? after(admits(inner), (verdict) => (isTrue(verdict) ? take(item, inner) : undefined))
        : take(item, inner);
    };
    return after(each(items, turn, undefined), () => (loop.completed ? undefined : otherwise(frame.inner())));
  }

  function start(source: Item, frame: Frame, depth: number): Maybe<Jump> {
    const items = iterate(source);
    if (!test || !node.looksAhead) return turns(items, frame, depth, test);
    const verdicts = collect(items, (item) => after(test(scopeOf(item, frame)), isTrue), undefined);
    return after(verdicts, (kept) =>
      turns(
        items.filter((_, i) => kept[i]),
        frame,
        depth,
      ),
    );
  }

  return (items, frame) => start(items, frame, 0);
}
