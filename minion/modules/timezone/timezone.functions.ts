import { oneOf } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { clockMode, currentZone, isZone, setClockMode, setZone, zoneName } from "./clock.ts";

export const get_zone = defineFunction({
  summary: "The machine's time zone.",
  effect: "reads",
  args: {},
  run: currentZone,
});

const fromDate = (format: string, summary: string): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: {},
    run: async (_args, { exec }) =>
      (await exec(["date", format], { env: { TZ: undefined }, check: true })).stdout.trim(),
  });

export const get_zonecode = fromDate("+%Z", "The time zone's present abbreviation, such as CET.");
export const get_offset = fromDate("+%z", "The time zone's present offset from UTC, such as +0100.");

export const zone_compare = defineFunction({
  summary: "Whether the machine has this time zone's rules.",
  effect: "reads",
  args: { timezone: zoneName },
  run: ({ timezone }) => isZone(timezone),
});

export const set_zone = defineFunction({
  summary: "Set the machine's time zone.",
  effect: "idempotent",
  args: { timezone: zoneName },
  run: ({ timezone }, context) => setZone(context, timezone).then(() => true),
});

export const get_hwclock = defineFunction({
  summary: "What the hardware clock keeps: `UTC` or `localtime`.",
  effect: "reads",
  args: {},
  run: clockMode,
});

export const set_hwclock = defineFunction({
  summary: "Set what the hardware clock keeps.",
  effect: "idempotent",
  args: { clock: oneOf(["UTC", "localtime"], "The mode.") },
  run: ({ clock }, context) => setClockMode(context, clock).then(() => true),
});
