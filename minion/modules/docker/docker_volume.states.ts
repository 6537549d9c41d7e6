import { flag, optional, text } from "../../../shared/functions/args.ts";
import { willBe } from "../../../shared/functions/reachable.ts";
import { maskNamed } from "../../../shared/functions/secrets.ts";
import { change, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import { toDict } from "../../../shared/values/value.ts";
import { differences, isEmpty } from "./difference.ts";
import { at, dockerState, type Fields } from "./engine.ts";
import { pairs } from "./kinds.ts";

const name = text("The volume.");

export const present = dockerState({
  summary: "Keep a volume.",
  args: {
    name,
    driver: optional(text("Its driver.")),
    driver_opts: optional(pairs("Options for the driver. A volume is never replaced for them.")),
    force: optional(flag("Replace one that has another driver, and lose its data."), false),
  },
  async plan({ name, driver, driver_opts, force }, engine) {
    const old = await engine.find<Fields>(at`/volumes/${name}`);
    if (old && (!driver || driver === old.Driver)) {
      const isSame = !driver_opts || isEmpty(differences(old, { Options: driver_opts }));
      return {
        ...unchanged(`Volume ${name} exists.`),
        warnings: isSame ? [] : ["It has other 'driver_opts'. Remove it to change them."],
      };
    }
    if (old && !force)
      return failed(`Volume ${name} has the driver ${old.Driver}. Set 'force' to replace it, and lose its data.`);
    const done = old ? "replaced" : "created";
    const apply = async (): Promise<Report> => {
      if (old) await engine.ask("DELETE", at`/volumes/${name}`);
      const json = { Name: name, Driver: driver, DriverOpts: driver_opts };
      const { Options, ...created } = await engine.ask<Fields>("POST", "/volumes/create", { json });
      // Mount options hold passwords in the middle of a text, as in `o: username=a,password=b`.
      const shown = JSON.parse(JSON.stringify(Options ?? null).replace(/(\bpass\w*=)(?:[^,"\\]|\\.)*/gi, "$1********"));
      return {
        changes: maskNamed(toDict({ removed: old && true, created: { ...created, Options: shown } })),
        comment: `Volume ${name} was ${done}.`,
      };
    };
    return change({}, apply, `Volume ${name} would be ${done}.`);
  },
});

export const absent = dockerState({
  summary: "Remove a volume, with its data.",
  args: { name, driver: optional(text("Only if it has this driver.")) },
  async plan({ name, driver }, engine) {
    const found = await engine.find<Fields>(at`/volumes/${name}`);
    if (!found || (driver && driver !== found.Driver))
      return unchanged(`There is no ${driver ? `${driver} ` : ""}volume ${name}.`);
    return willBe(`Volume ${name}`, "removed", { removed: true }, () => engine.ask("DELETE", at`/volumes/${name}`));
  },
});
