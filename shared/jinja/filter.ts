// How filters, tests and functions for templates are declared.
import { ArgumentError } from "../errors.ts";
import type { ArgTable, Bound } from "../functions/args.ts";
import { tryBind } from "../functions/bind.ts";
import type { Value } from "../values/value.ts";
import { dataKwargs, dataOf, type Item, type Kwargs, type Returned } from "./objects.ts";

/** A filter or a test. The value before the `|` or `is` is the first argument. An `ArgumentError` gets its name. */
export type Filter = (args: Item[], kwargs: Kwargs) => Returned;
export type FilterTable = Readonly<Record<string, Filter>>;

/**
 * A filter over data, declared as functions are; the table's first entry is the filtered value. Undefined values are
 * refused before it runs. `new Callable(name, defineFilter(...))` makes a global of it.
 */
export const defineFilter =
  <const Table extends ArgTable>(table: Table, run: (args: Bound<Table>) => Value | Promise<Value>): Filter =>
  (args, kwargs) => {
    const positional = args.map((item) => dataOf(item));
    const { bound, problems } = tryBind({ args: table }, positional, dataKwargs(kwargs));
    if (problems.length) throw new ArgumentError(problems.map(({ message }) => message).join(" "));
    return run(bound);
  };
