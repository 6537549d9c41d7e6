import { OptionGroup } from "../../shared/config/config.ts";
import { anyValue, flag, number, optional } from "../../shared/functions/args.ts";

export const dutyOptions = new OptionGroup("Beacons, and when the schedule starts", ["minion"], {
  beacons: optional(anyValue("What the minion watches, by name. Its pillar may add more.")),
  loop_interval: optional(number("Seconds between the looks of a beacon that has no `interval`."), 1),
  beacons_before_connect: optional(flag("Start beacons without waiting for the master and its pillar."), false),
  scheduler_before_connect: optional(flag("Start the schedule without waiting for the master and its pillar."), false),
});
