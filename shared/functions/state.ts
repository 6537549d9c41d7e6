// A state is a plan, which only reads, and an apply. The engine owns dry runs, guards, retries and results.
import type { Place } from "../errors.ts";
import type { Data, Dict } from "../values/value.ts";
import type { ArgTable, Bound } from "./args.ts";
import type { Signature } from "./bind.ts";
import type { Context, WritingContext } from "./context.ts";
import type { Documented } from "./function.ts";

/** A state as the user declared it. */
export interface Declared {
  readonly id: string;
  /** Such as `file.managed`. */
  readonly function: string;
  readonly sls: string;
  /** The key of its result, unique in the run. */
  readonly tag: string;
  readonly place?: Place;
  /** Every argument as written, requisites and the engine's own included. */
  readonly written: Dict;
  /** The states that it requires, by `require` or by their `require_in`. */
  required?(): readonly Declared[];
  /** The states that it watches and that changed. */
  readonly triggers?: readonly Declared[];
}

export type StateContext = Context & { readonly state: Declared };
export type ApplyContext = WritingContext & { readonly state: Declared };

/** What an apply or a prediction reports. What an apply leaves out is as planned. */
export interface Report {
  /** False for a failure. A prediction gives true for "nothing would change", and null or nothing otherwise. */
  readonly result?: boolean | null;
  readonly changes?: Data;
  /** In place of `changes`, and not copied: later states of the run may still bring it up to date. */
  readonly liveChanges?: Dict;
  readonly comment?: string;
  readonly warnings?: readonly string[];
  /** More fields for the state's result, such as `out` or `__jid__`. */
  readonly extra?: { readonly [key: string]: Data };
}

// biome-ignore lint/suspicious/noConfusingVoidType: an apply with no `return` went as planned
export type Apply = (context: ApplyContext) => Report | void | Promise<Report | void>;

export type Plan = Report &
  (
    | { readonly kind: "unchanged" | "failed" }
    | { readonly kind: "change"; readonly apply: Apply }
    | { readonly kind: "deferred"; readonly apply: Apply; predict(): Report | Promise<Report> }
  );

export const unchanged = (comment: string): Plan => ({ kind: "unchanged", comment });

export const failed = (comment: string, changes?: Data): Plan => ({ kind: "failed", comment, changes });

/** `comment` is what a dry run says; the apply reports its own. An error thrown by either half fails the state. */
export const change = (predicted: Data, apply: Apply, comment?: string): Plan => ({
  kind: "change",
  changes: predicted,
  apply,
  comment,
});

/** For a state whose prediction is costly and of no use to its apply: only a dry run or a `prereq` asks for it. */
export const deferred = (predict: () => Report | Promise<Report>, apply: Apply): Plan => ({
  kind: "deferred",
  predict,
  apply,
});

/** What stands in a dry run for the output of a resource that is not made yet. */
export const NOT_YET_KNOWN = "(known only in the run)";

export const isPending = (value: unknown): boolean => typeof value === "string" && value.includes(NOT_YET_KNOWN);

/** Something outside the machine, such as a network. Such states run side by side, and others can refer to them. */
export interface Resource {
  readonly kind: string;
  /** What references can name. Their values go in the report's `extra.outputs`; a plan gives those that it knows. */
  readonly outputs: readonly string[];
  /** Words for what it makes and what it builds on. It waits for the earlier states that make what it uses. */
  touches(written: Dict): { readonly makes: readonly string[]; readonly uses: readonly string[] };
}

export interface StateDefinition<Table extends ArgTable = ArgTable> extends Signature<Table>, Documented {
  /** Whether an apply that was cut off on the master may be repeated unasked. */
  readonly idempotent?: boolean;
  /** An argument that it does not take fails it, and is not left out with a warning. */
  readonly strict?: boolean;
  readonly resource?: Resource;
  plan(args: Bound<Table>, context: StateContext): Plan | Promise<Plan>;
  /** Planned when a watched state changed and this one did not, and for `listen`. */
  onWatch?(args: Bound<Table>, context: StateContext): Plan | Promise<Plan>;
  /** Runs before a real apply with this state and the later ones that may join it, to do their work at once. */
  merge?(all: readonly Bound<Table>[], context: ApplyContext): Promise<void>;
}

/** Declares a state. Exported as `present` from `grains.states.ts`, it is `grains.present`. */
export const defineState = <const Table extends ArgTable>(definition: StateDefinition<Table>): StateDefinition<Table> =>
  definition;
