// What a custom module imports from "saltern". docs/custom-modules.md is the manual.

// Values are Python's, since templates and YAML make them.

/** A float with a whole value, such as `1.0`. */
export interface Float {
  readonly value: number;
}
/** An ordered mapping. */
export interface Dict extends Map<Value, Value> {}
export type Value = null | boolean | number | bigint | Float | string | Uint8Array | Value[] | Dict;
/** What a module may hand back: a plain object becomes a mapping. */
export type Data = Value | undefined | readonly Data[] | ReadonlyMap<Value, Data> | { readonly [key: string]: Data };
export type Plain = null | boolean | number | bigint | string | Uint8Array | Plain[] | { [key: string]: Plain };
export type Keywords = Dict | { readonly [key: string]: Data };

/** A copy with plain objects for mappings. */
export function toPlain(value: Value): Plain;
/** Python's `==`. */
export function equal(a: unknown, b: unknown): boolean;

/** A failure that its message explains. Any other error is reported with its file and line. */
export class UserError extends Error {
  constructor(reason: string);
}

// Arguments. The order of a table is the order of the positional ones.

export interface Arg<T> {
  readonly type: string;
  readonly doc: string;
  readonly fallback?: T;
}
export type ArgTable = Readonly<Record<string, Arg<unknown>>>;
export type Bound<Table extends ArgTable> = { [Name in keyof Table]: Table[Name] extends Arg<infer T> ? T : never };

export function text(doc?: string): Arg<string>;
export function number(doc?: string): Arg<number>;
export function integer(doc?: string): Arg<number>;
export function flag(doc?: string): Arg<boolean>;
export function dict(doc?: string): Arg<Dict>;
export function anyValue(doc?: string): Arg<Value>;
/** A list, or text with commas. */
export function words(doc?: string): Arg<string[]>;
export function oneOf<const Word extends string>(words: readonly Word[], doc?: string): Arg<Word>;
/** A single item counts as a list of one. */
export function listOf<T>(item: Arg<T>, doc?: string): Arg<T[]>;
export function mapOf<T>(item: Arg<T>, doc?: string): Arg<Map<string, T>>;
export function either<A, B>(first: Arg<A>, second: Arg<B>, doc?: string): Arg<A | B>;
export function optional<T>(arg: Arg<T>): Arg<T | undefined>;
export function optional<T>(arg: Arg<T>, fallback: NoInfer<T>): Arg<T>;
/** Left out of messages about arguments. */
export function secret<T>(arg: Arg<T>): Arg<T>;
/** Python's `*args`. */
export function rest<T>(item: Arg<T>): Arg<T[]>;
/** Python's `**kwargs`. */
export function keywords(doc: string): Arg<Dict>;

// What a module is given.

export interface ExecOptions {
  readonly cwd?: string;
  /** Laid over the environment; undefined removes a variable. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly input?: string | Uint8Array;
  readonly user?: string;
  readonly timeoutSeconds?: number;
  /** Throw, quoting its output, unless it ends with status 0. */
  readonly check?: boolean;
}

export interface ExecResult {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly timedOut: boolean;
}

export interface Context {
  /** `written` has every option as the configuration has it. */
  readonly config: { readonly id: string; readonly role: "master" | "minion"; readonly written: Dict };
  readonly grains: Dict;
  readonly pillar: { current(): Promise<Dict> };
  readonly saltenv: string;
  /** A path has no `salt://`. `cache` gives a local file, to be read only. */
  readonly files: {
    read(path: string, saltenv: string): Promise<Uint8Array | undefined>;
    cache(path: string, saltenv: string): Promise<string | undefined>;
  };
  /** Runs a program, with no shell. */
  exec(argv: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  readonly log: Readonly<Record<"debug" | "info" | "warning" | "error", (message: string) => void>>;
  /** `signal` is aborted when the job is to end. */
  readonly job: { readonly jid: string; readonly user: string; readonly signal: AbortSignal };
}

export interface WritingContext extends Context {
  refreshGrains(): Promise<void>;
  fireEvent(tag: string, data: Data): Promise<void>;
}

/** Runs an execution function, built in or custom, and gives its value. */
export function call(context: Context, name: string, args?: readonly Value[], kwargs?: Keywords): Promise<Value>;

// Definitions.

type Eventually<T> = T | Promise<T>;

/** What `sys.doc` shows. A definition is a module's export. */
export interface Definition {
  readonly summary: string;
  readonly notes?: string;
}

export interface WithStatus {
  readonly value: Data;
  readonly retcode: number;
}
/** A function's value, with an exit status. */
export function withStatus(value: Data, retcode: number): WithStatus;

export interface FunctionDefinition<Table extends ArgTable> extends Definition {
  readonly args: Table;
  /** An orchestration repeats one that `reads` or is `idempotent` if it was cut off. Default `writes`. */
  readonly effect?: "reads" | "idempotent" | "writes";
  /** The outputter that prints its value. */
  readonly output?: string;
  run(args: Bound<Table>, context: WritingContext): Eventually<Data | WithStatus> | Eventually<void>;
}

/** For `_modules` and `_utils`. */
export function defineFunction<const Table extends ArgTable>(
  definition: FunctionDefinition<Table>,
): FunctionDefinition<Table>;
/** For `_runners`. */
export function defineRunner<const Table extends ArgTable>(
  definition: FunctionDefinition<Table>,
): FunctionDefinition<Table>;

export interface Declared {
  readonly id: string;
  readonly function: string;
  readonly sls: string;
}
export type StateContext = Context & { readonly state: Declared };
export type ApplyContext = WritingContext & { readonly state: Declared };

/** What an apply leaves out is as planned. */
export interface Report {
  readonly result?: boolean | null;
  readonly changes?: Data;
  readonly comment?: string;
  readonly warnings?: readonly string[];
}
export interface Plan extends Report {
  readonly kind: "unchanged" | "failed" | "change" | "deferred";
}

export function unchanged(comment: string): Plan;
export function failed(comment: string, changes?: Data): Plan;
/** A dry run reports `predicted` and `comment`, and does not call `apply`. */
export function change(
  predicted: Data,
  apply: (context: ApplyContext) => Eventually<Report | undefined> | Eventually<void>,
  comment?: string,
): Plan;
/** The plan of another state, such as `file.managed`. */
export function planState(context: StateContext, name: string, args: Keywords): Promise<Plan>;

export interface StateDefinition<Table extends ArgTable> extends Definition {
  readonly args: Table;
  /** It only reads. */
  plan(args: Bound<Table>, context: StateContext): Eventually<Plan>;
  /** Planned when a watched state changed and this one did not. */
  onWatch?(args: Bound<Table>, context: StateContext): Eventually<Plan>;
}

/** For `_states`. */
export function defineState<const Table extends ArgTable>(definition: StateDefinition<Table>): StateDefinition<Table>;

/** For `_grains`. */
export function defineGrains(definition: Definition & { collect(context: Context): Eventually<Keywords> }): Definition;

/** The default export of a file in `_pillar`. `soFar` is the pillar from the sources before it. */
export function definePillar<const Table extends ArgTable>(
  definition: Definition & {
    readonly args: Table;
    compile(
      args: Bound<Table>,
      context: Context & { readonly minion: string; readonly soFar: Dict },
    ): Eventually<Keywords>;
  },
): Definition;

/** The default export of a file in `_beacons`. Each item is an event, and its `tag` ends the event's tag. */
export function defineBeacon<const Table extends ArgTable>(
  definition: Definition & {
    readonly args: Table;
    poll(args: Bound<Table>, context: Context): Eventually<readonly Keywords[]>;
  },
): Definition;
