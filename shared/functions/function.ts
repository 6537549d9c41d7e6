import type { Data } from "../values/value.ts";
import type { ArgTable, Bound } from "./args.ts";
import type { Signature } from "./bind.ts";
import type { WritingContext } from "./context.ts";

/** A function's value together with a non-zero exit status. */
export class WithStatus {
  constructor(
    readonly value: Data,
    readonly retcode: number,
    /** It is a `Value` that nothing else holds, so it needs no copy. */
    readonly isOwn = false,
  ) {}
}

export const withStatus = (value: Data, retcode: number): WithStatus => new WithStatus(value, retcode);

export interface Documented {
  /** One sentence. */
  readonly summary: string;
  /** More for the reference: limits, differences from Salt, how it was tested. */
  readonly notes?: string;
}

export interface FunctionDefinition<Table extends ArgTable = ArgTable, C = WritingContext>
  extends Signature<Table>,
    Documented {
  /** `reads` changes nothing, so its jobs need no sync; `idempotent` may be repeated when cut off. Default `writes`. */
  readonly effect?: "reads" | "idempotent" | "writes";
  /** Quick and never blocking, so that a daemon may answer it with no worker. */
  readonly inline?: boolean;
  /** The outputter that its value is printed with, unless the user names one. */
  readonly output?: string;
  // biome-ignore lint/suspicious/noConfusingVoidType: a function with no `return` gives None
  run(args: Bound<Table>, context: C): Data | WithStatus | void | Promise<Data | WithStatus | void>;
}

/** Declares an execution function. Exported as `get` from `grains.functions.ts`, it is `grains.get`. */
export const defineFunction = <const Table extends ArgTable>(
  definition: FunctionDefinition<Table>,
): FunctionDefinition<Table> => definition;
