// What compiled code runs against: scopes, and the render and template that they belong to.
import type { Place } from "../errors.ts";
import type { Runtime } from "./native.ts";
import { type Item, TemplateObject } from "./objects.ts";
import type { Output } from "./output.ts";
import type { Maybe, Steps } from "./pending.ts";

export type Code<T = Item> = (frame: Frame) => Maybe<T>;
/** A statement gives nothing, unless it leaves the turn of a loop. */
export type Jump = "break" | "continue" | undefined;
export type Variables = ReadonlyMap<Item, Item>;

export interface Block {
  readonly required: boolean;
  readonly body: Code<Jump>;
}

/** A compiled template. It holds nothing of any render, and is shared between them. */
export interface Template {
  readonly file: string;
  readonly body: Code<Jump>;
  readonly blocks: ReadonlyMap<string, Block>;
  /** The filters and tests that it names outside any `if`. They must exist, even if never reached. */
  readonly needs: readonly { kind: "filter" | "test"; name: string; place: Place }[];
}

/** One render, with all its imports and includes. */
export interface Run extends Runtime {
  /** The place at hand, which any error is reported at. */
  at: Place;
  /** The latest output that was turned into text. Printing that text keeps its lines' origins. */
  captured?: Output;
  /** What a template sees when it is given no context. */
  readonly globals: Variables;
  /** Counts one turn of a loop, or one call. */
  step(): void;
  /** Goes into a macro or another template; `how` names the way for errors, as in "imported". */
  enter(how: string): void;
  leave(): void;
  /** The first of these templates that exists. */
  find(names: readonly string[]): Steps<Template | undefined>;
  /** Templates that were imported without context. Each runs once. */
  readonly modules: Map<Template, Module>;
  profile(label: string, seconds: number): void;
}

/** One run of a template, together with those that it extends. */
export class Instance {
  /** The versions of each block, the most derived first. */
  readonly blocks = new Map<string, Block[]>();
  readonly exported = new Set<string>();
  /** What the template at hand extends. */
  parent?: Template;
  readonly top: Frame;

  constructor(run: Run, variables: Variables, out: Output) {
    this.top = new Frame(run, this, out, variables);
  }

  addBlocks({ blocks }: Template): void {
    for (const [name, block] of blocks) this.blocks.set(name, [...(this.blocks.get(name) ?? []), block]);
  }
}

export class Frame {
  readonly variables = new Map<string, Item>();

  constructor(
    readonly run: Run,
    readonly instance: Instance,
    public out: Output,
    readonly outer: Frame | Variables,
  ) {}

  inner(out = this.out): Frame {
    return new Frame(this.run, this.instance, out, this);
  }

  get(name: string): Item | undefined {
    const found = this.variables.get(name);
    return found === undefined ? this.outer.get(name) : found;
  }

  /** `hidden` keeps a top-level name from those who import the template. */
  set(name: string, item: Item, hidden = false): void {
    this.variables.set(name, item);
    if (this !== this.instance.top) return;
    if (hidden || name.startsWith("_")) this.instance.exported.delete(name);
    else this.instance.exported.add(name);
  }

  /** All that it sees, as it is now. */
  snapshot(): Map<Item, Item> {
    const all = this.outer instanceof Frame ? this.outer.snapshot() : new Map(this.outer);
    for (const [name, item] of this.variables) all.set(name, item);
    return all;
  }

  /** Its output as text. */
  captured(): string {
    this.run.captured = this.out;
    return this.out.text;
  }
}

/** An imported template: its exported names, and its output as its text. */
export class Module extends TemplateObject {
  readonly type = "template";

  constructor(
    readonly instance: Instance,
    readonly out: Output,
  ) {
    super();
  }

  override attribute(name: string): Item | undefined {
    return this.instance.exported.has(name) ? this.instance.top.get(name) : undefined;
  }

  override data(): string {
    return this.out.text;
  }

  override toString(): string {
    return this.out.text;
  }
}
