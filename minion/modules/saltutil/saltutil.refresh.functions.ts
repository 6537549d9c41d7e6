import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../../../shared/config/config.ts";
import { UserError } from "../../../shared/errors.ts";
import { flag, number, optional } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { namesIn } from "../../grains/system.ts";
import { linkOptions } from "../../minion.options.ts";
import { reloadModules } from "./sync.ts";

/** A daemon hears of the master's pillar by itself, but takes its schedule and beacons from a local one only when told. */
async function tellOfLocalPillar(config: Config): Promise<void> {
  if (config.role !== "minion" || linkOptions.read(config).file_client !== "local") return;
  await (await import("../../daemon/socket.ts")).withDaemon(config, (ask) => ask("duties", { anew: true }));
}

export const refresh_pillar = defineFunction({
  summary: "Compile the pillar anew and put it in force, here and in the master's cache.",
  notes: "It has always finished when it returns, and no compiled pillar is ever reused.",
  effect: "idempotent",
  args: {
    wait: optional(flag("It always waits."), true),
    timeout: optional(number("Fail if it takes more seconds than this.")),
    clean_cache: optional(flag("It always compiles anew."), true),
  },
  run: ({ timeout }, { pillar, config }) =>
    new Promise((resolve, reject) => {
      const giveUp = (): void => reject(new UserError(`The pillar was not refreshed within ${timeout} s.`));
      const timer = timeout ? setTimeout(giveUp, timeout * 1000) : undefined;
      pillar
        .refresh()
        .then(() => tellOfLocalPillar(config))
        .then(() => resolve(true), reject)
        .finally(() => clearTimeout(timer));
    }),
});

export { refresh_pillar as pillar_refresh };

export const refresh_grains = defineFunction({
  summary: "Read the grains anew, and send them to the master.",
  effect: "idempotent",
  args: { refresh_pillar: optional(flag("Refresh the pillar too, since it may depend on them."), true) },
  async run(args, context) {
    await context.refreshGrains();
    if (args.refresh_pillar) await context.pillar.refresh();
    return true;
  },
});

export const refresh_modules = defineFunction({
  summary: "Read the grains anew, and have custom modules say again whether they are available.",
  effect: "idempotent",
  args: { async: optional(flag("It has always finished when it returns."), true) },
  async run(_, context) {
    await context.refreshGrains();
    reloadModules(context);
    return true;
  },
});

export const clear_cache = defineFunction({
  summary: "Remove the minion's cache of files, results, custom modules and remembered grains.",
  effect: "idempotent",
  args: {},
  run(_, { config }) {
    const folder = ownFolder(config, "cache");
    for (const name of namesIn(folder)) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
    return true;
  },
});
