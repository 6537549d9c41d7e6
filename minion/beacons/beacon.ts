import type { ArgTable, Bound } from "../../shared/functions/args.ts";
import { bind } from "../../shared/functions/bind.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Data, Dict } from "../../shared/values/value.ts";

export interface Watch {
  /** Gives the events' data. A `tag` in it ends the event's tag. */
  look(context: WritingContext): Data[] | Promise<Data[]>;
  /** For one that tells what has happened, and not how things are: nothing more is to come of what it last told. */
  forget?(): void;
  close?(): void;
}

/** Checks a beacon's own settings, and touches nothing before the first look. */
export type Beacon = (name: string, settings: Dict) => Watch;

export const defineBeacon =
  <const Table extends ArgTable>(args: Table, open: (bound: Bound<Table>, name: string) => Watch): Beacon =>
  (name, settings) =>
    open(bind(name, { args }, [], settings), name);
