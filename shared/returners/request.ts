// Which returners a job asks for. It is checked before the job starts, and loads none of them.
import { UserError } from "../errors.ts";
import { readAs, words } from "../functions/args.ts";
import type { Returners } from "../functions/fleet.ts";
import { didYouMean } from "../values/nearest.ts";
import { str } from "../values/repr.ts";
import { type Dict, isDict, truthy } from "../values/value.ts";
import { type ReturnerName, SETTINGS } from "./returners.options.ts";

const NAMES = Object.keys(SETTINGS) as ReturnerName[];

function returnerNamed(name: string): ReturnerName {
  const found = NAMES.find((known) => known === name);
  if (found) return found;
  throw new UserError(`There is no returner '${name}'.${didYouMean(name, NAMES)} There are: ${NAMES.join(", ")}.`);
}

/** The returners of a request, each once. Throws for a name or a setting that does not exist. */
export function checkReturners({ names, kwargs }: Returners): ReturnerName[] {
  const found = [...new Set(names)].map(returnerNamed);
  // With none named, the settings are for the returners of the minion's own `return`.
  const settings = (found.length ? found : NAMES).flatMap((name) => Object.keys(SETTINGS[name]));
  const stranger = [...(kwargs?.keys() ?? [])].map(str).find((key) => !settings.includes(key));
  if (stranger === undefined) return found;
  throw new UserError(`No returner of this job has a setting '${stranger}'.${didYouMean(stranger, settings)}`);
}

/** From a job's `ret`, `ret_config` and `ret_kwargs`. */
export function returnersIn(extra: Dict | undefined): Returners {
  const [config = null, kwargs] = [extra?.get("ret_config"), extra?.get("ret_kwargs")];
  const names = readAs(words(), extra?.get("ret") ?? null);
  if (!names) throw new UserError("'ret' must name returners, between commas.");
  return { names, config: truthy(config) ? str(config) : undefined, kwargs: isDict(kwargs) ? kwargs : undefined };
}
