import { UserError } from "../../shared/errors.ts";
import type { ArgTable, Bound } from "../../shared/functions/args.ts";
import { bind } from "../../shared/functions/bind.ts";
import type { Context } from "../../shared/functions/context.ts";
import { merge } from "../../shared/values/merge.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, type Dict, isDict } from "../../shared/values/value.ts";
import { proxyOptions } from "./proxy.options.ts";

/** The mapping `proxy`: the configuration's or, without one, the pillar's. */
export async function proxySettings({ config, pillar }: Context): Promise<{ type: string; settings: Dict }> {
  const { proxy: own, proxy_merge_pillar_in_opts: isMerged } = proxyOptions.read(config);
  const inForce: Dict = own && !isMerged ? new Map() : await pillar.current();
  const given = inForce.get("proxy");
  const settings = merge(own ?? new Map(), isDict(given) ? given : new Map(), { strategy: "recurse" });
  const type = settings.get("proxytype");
  if (typeof type === "string") return { type, settings };
  const errors = asList(inForce.get("_errors")).map((error) => str(error));
  const remedy = errors.length
    ? `Its pillar has errors: ${errors.join(" ")}`
    : "Add it, then refresh pillar and grains.";
  throw new UserError(`The proxy ${config.id} has no 'proxy: {proxytype: ...}' in its pillar or options. ${remedy}`);
}

/** Salt's proxies turn these off for devices that take one connection. Each job here opens its own. */
const NOT_THE_TYPES = new Set<unknown>(["proxytype", "multiprocessing", "always_alive"]);

/** The settings of a built-in type, checked against its table. */
export async function settingsOf<Table extends ArgTable>(
  context: Context,
  wanted: string,
  args: Table,
): Promise<Bound<Table>> {
  const { type, settings } = await proxySettings(context);
  if (type !== wanted) throw new UserError(`This needs the proxytype '${wanted}', and this proxy's is '${type}'.`);
  const own = new Map([...settings].filter(([name]) => !NOT_THE_TYPES.has(name)));
  return bind("The settings in 'proxy'", { args }, [], own);
}
