import type { Config } from "../config/config.ts";
import type { Bound } from "../functions/args.ts";
import type { Exec } from "../host/exec.ts";
import type { Logger } from "../host/log.ts";
import { toJson } from "../values/json.ts";
import type { Dict, Value } from "../values/value.ts";
import type { ReturnerName, SETTINGS } from "./returners.options.ts";

/** The program that a returner runs in. */
export interface Sender {
  readonly config: Config;
  readonly grains: Dict;
  readonly exec: Exec;
  readonly log: Logger;
  /** An option by its whole name; None if it is not set. */
  option(name: string): Promise<Value>;
}

export type Settings<Name extends ReturnerName> = Bound<(typeof SETTINGS)[Name]>;

/** Takes job returns in Salt's shape (`id`, `jid`, `fun`, `return` ...), or events (`tag`, `data`). */
export type Returner<Name extends ReturnerName> = (
  records: readonly Dict[],
  settings: Settings<Name>,
  sender: Sender,
) => Promise<void>;

export const isEvent = (record: Dict): boolean => record.has("tag");

export const jsonLines = (records: readonly Dict[]): string =>
  records.map((record) => `${toJson(record, { ascii: true })}\n`).join("");
