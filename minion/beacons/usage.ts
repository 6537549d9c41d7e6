// The beacons that read the machine's gauges.
import { UserError } from "../../shared/errors.ts";
import { flag, keywords, kind, listOf, mapOf, number, optional, readAs } from "../../shared/functions/args.ts";
import { call } from "../../shared/functions/call.ts";
import type { Context } from "../../shared/functions/context.ts";
import { compileRegex } from "../../shared/values/regex.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, type Dict, isDict, isList, numeric, type Value } from "../../shared/values/value.ts";
import { defineBeacon } from "./beacon.ts";

const PERIODS = ["1m", "5m", "15m"];
const USUAL_READINGS = ["loadavg", "cpustats", "meminfo", "vmstats", "time"];

const percentage = kind("a percentage, such as 80%", (value) =>
  readAs(number(), typeof value === "string" ? value.replace("%", "") : value),
);

const field = (mapping: Value, name: string): Value => (mapping as Dict).get(name) ?? null;
const amount = (value: Value | undefined): number => Number(numeric(value));

export const memusage = defineBeacon({ percent: percentage() }, ({ percent }) => ({
  async look(context) {
    const memusage = field(await call(context, "ps.virtual_memory"), "percent");
    return amount(memusage) >= percent ? [{ memusage }] : [];
  },
}));

export const diskusage = defineBeacon({ mounts: keywords("Each mount point, or pattern, with its limit.") }, (args) => {
  const limits = [...args.mounts].map(([mount, written]) => {
    const limit = readAs(percentage(), written);
    if (limit === undefined) throw new UserError(`The limit of '${str(mount)}' must be ${percentage().type}.`);
    return { pattern: compileRegex(str(mount)), limit };
  });
  return {
    async look(context) {
      const mounts = new Set(
        asList(await call(context, "ps.disk_partitions", [true])).map((one) => str(field(one, "mountpoint"))),
      );
      const events = [];
      for (const { pattern, limit } of limits) {
        for (const mount of [...mounts].filter((one) => pattern.fullmatch(one))) {
          // A mount that cannot be read, such as another user's, must not hide the rest.
          const usage = await call(context, "ps.disk_usage", [mount]).catch(() => null);
          const diskusage = usage && field(usage, "percent");
          if (amount(diskusage) >= limit) events.push({ diskusage, mount });
        }
      }
      return events;
    },
  };
});

export const load = defineBeacon(
  { averages: mapOf(listOf(number())), emitatstartup: optional(flag(), true), onchangeonly: optional(flag(), false) },
  ({ averages, emitatstartup, onchangeonly }) => {
    if (!averages.size || [...averages].some(([period, limits]) => !PERIODS.includes(period) || limits.length !== 2))
      throw new UserError("'averages' must give 1m, 5m or 15m, each a list of the lowest and the highest load.");
    let last: number[] | undefined;
    return {
      async look(context) {
        const read = await call(context, "status.loadavg");
        const loads = new Map(PERIODS.map((period) => [period, field(read, period.replace("m", "-min"))]));
        const sides = [...averages].map(([period, [least = 0, most = 0]]) => {
          const now = amount(loads.get(period));
          return Number(now > most) - Number(now < least);
        });
        const isNews = (side: number, i: number): boolean => !onchangeonly || (last ? last[i] !== side : emitatstartup);
        const fires = sides.some((side, i) => side !== 0 && isNews(side, i));
        last = sides;
        return fires ? [loads] : [];
      },
    };
  },
);

async function reading(context: Context, name: string, wanted: Value[]): Promise<Value> {
  const whole = await call(context, `status.${name}`);
  if (wanted.includes("all")) return whole;
  const pick = (item: Value): [Value, Value] => {
    const found = isDict(whole) ? whole.get(item) : isList(whole) ? whole[Number(item)] : undefined;
    if (found === undefined) throw new UserError(`status.${name} has no '${str(item)}'.`);
    return [item, found];
  };
  return new Map(wanted.map(pick));
}

export const status = defineBeacon({ readings: keywords("Functions of `status`, each with its fields.") }, (args) => ({
  async look(context) {
    const data = new Map<string, Value>();
    for (const [name, wanted] of args.readings.size ? args.readings : USUAL_READINGS.map((one) => [one, "all"]))
      data.set(str(name), await reading(context, str(name), asList(wanted ?? "all")));
    return [{ tag: new Date().toISOString().replace("Z", "000"), data }];
  },
}));
