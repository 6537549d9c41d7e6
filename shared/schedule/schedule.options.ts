import { OptionGroup } from "../config/config.ts";
import { anyValue, optional, words } from "../functions/args.ts";

export const scheduleOptions = new OptionGroup("Schedule", ["master", "minion"], {
  schedule: optional(
    anyValue("Jobs by name: functions on a minion, whose pillar may add more; runners on the master."),
  ),
  schedule_returner: optional(words("Returners that get the result of every scheduled job."), []),
});
