// Says which written options have no effect. Users also keep keys of their own there, for `config.get`.
import { describePlace } from "../errors.ts";
import type { Logger } from "../host/log.ts";
import { nearest } from "../values/nearest.ts";
import { str } from "../values/repr.ts";
import { truthy, type Value } from "../values/value.ts";
import type { Config } from "./config.ts";

/** The written options that no group declares. */
function strangers({ written, groups = [] }: Config): { ours: Set<string>; others: [string, Value][] } {
  const ours = new Set(groups.flatMap((group) => Object.keys(group.table)));
  const all = [...written].map(([key, value]): [string, Value] => [str(key), value]);
  return { ours, others: all.filter(([name]) => !ours.has(name)) };
}

/**
 * A daemon warns once of each. A command, which is run all day, warns only of likely slips, and says the rest at the
 * level `info`.
 */
export async function checkOptions(config: Config, log: Logger, kind: "daemon" | "command"): Promise<void> {
  const { ours, others } = strangers(config);
  if (!others.length) return;
  const { consequential, harmless, HARMLESS_FAMILIES } = await import("./salt-options.ts");
  const mention = kind === "daemon" ? log.warning : log.info;
  const own: string[] = [];
  for (const [name, value] of others) {
    const place = config.places.get(name);
    const where = place ? `${describePlace(place)}: ` : "";
    const known = consequential.get(name);
    if (known && truthy(value) && !known.harmless.includes(value)) {
      mention(`${where}Saltern does not act on the option '${name}'. ${known.consequence}`);
    }
    if (known || harmless.has(name) || HARMLESS_FAMILIES.test(name)) continue;
    const guess = name.length > 4 ? nearest(name, [...ours, ...harmless, ...consequential.keys()]) : undefined;
    // A dotted name is a module's setting, such as `mysql.host`.
    if (guess && Math.abs(guess.length - name.length) <= 2 && !config.written.has(guess)) {
      log.warning(`${where}There is no option '${name}'. Did you mean '${guess}'?`);
    } else if (!name.includes(".")) own.push(name);
  }
  if (own.length) mention(`These are not options, so only templates and config.get see them: ${own.join(", ")}.`);
}
