import type { ArgTable, Bound } from "../../functions/args.ts";
import { bind } from "../../functions/bind.ts";
import { asList, isDict, type Value } from "../../values/value.ts";

/** An `ext_pillar` entry holds its settings by name, in a list, or alone. */
export const readSettings = <Table extends ArgTable>(kind: string, args: Table, entry: Value): Bound<Table> =>
  bind(`ext_pillar ${kind}`, { args }, isDict(entry) ? [] : asList(entry), isDict(entry) ? entry : new Map());
