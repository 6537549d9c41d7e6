import { flag, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Report, unchanged } from "../../../shared/functions/state.ts";
import { clockMode, hasZones, isZone, setClockMode, setZone, zoneName } from "./clock.ts";

export const system = defineState({
  summary: "Keep the machine's time zone.",
  notes: "Where systemd runs, `timedatectl` makes the change. Only the way without it is tested.",
  args: {
    name: zoneName,
    utc: optional(flag("Keep the hardware clock in UTC. With False it is left as it is."), true),
  },
  plan({ name, utc }) {
    const movesZone = !hasZones() || !isZone(name);
    const movesClock = utc && clockMode() !== "UTC";
    if (!movesZone && !movesClock) return unchanged(`The time zone is ${name}`);
    const what = [movesZone && `the time zone to ${name}`, movesClock && "the hardware clock to UTC"]
      .filter(Boolean)
      .join(" and ");
    const apply = async (context: Context): Promise<Report> => {
      if (movesZone) await setZone(context, name);
      if (movesClock) await setClockMode(context, "UTC");
      return {
        changes: { timezone: movesZone ? name : undefined, utc: movesClock || undefined },
        comment: `Set ${what}`,
      };
    };
    return change({}, apply, `Would set ${what}`);
  },
});
