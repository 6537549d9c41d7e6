import type { Context } from "../../../shared/functions/context.ts";
import { DISABLED_GRAIN } from "../../../shared/state/run.ts";
import { str } from "../../../shared/values/repr.ts";
import { isList } from "../../../shared/values/value.ts";

export function disabledNames({ grains }: Context): string[] {
  const names = grains.get(DISABLED_GRAIN);
  return isList(names) ? names.map(str) : [];
}

/** A sentence for each of these SLS names that is disabled, by itself or by `NAME.*`. */
export const refusalsFor = (names: readonly string[], context: Context): string[] =>
  names.flatMap((name) =>
    disabledNames(context)
      .filter((entry) => entry === name || (entry.includes(".*") && name.startsWith(`${entry.split(".")[0]}.`)))
      .map((entry) => `'${name}' is disabled on this minion. To allow it, run: state.enable ${entry}`),
  );
