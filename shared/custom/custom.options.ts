import { OptionGroup } from "../config/config.ts";
import { flag, listOf, mapOf, optional, text, words } from "../functions/args.ts";

const folders = (what: string) => optional(listOf(text(), `More folders that hold ${what}.`), []);

export const customOptions = new OptionGroup("Custom modules", ["master", "minion"], {
  autoload_dynamic_modules: optional(flag("A highstate starts by syncing the tree's custom modules."), true),
  clean_dynamic_modules: optional(flag("A sync removes the modules that the tree no longer has."), true),
  extmod_whitelist: optional(mapOf(words(), "For each kind, the only modules to sync.")),
  extmod_blacklist: optional(mapOf(words(), "For each kind, the modules not to sync.")),
  extension_modules: optional(
    text("A folder with a folder of modules for each kind. It is read, and never synced to."),
  ),
  module_dirs: folders("execution modules, or a folder for each kind, such as `runners` or `_runners`"),
  states_dirs: folders("state modules"),
  grains_dirs: folders("grains modules"),
  runner_dirs: folders("runners"),
  beacons_dirs: folders("beacons"),
  utils_dirs: folders("utility modules"),
});
