import { kind, listOf, optional, readAs, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { operand } from "../../../shared/functions/tool.ts";
import { checkName } from "../pkg/arguments.ts";
import { gem, gemBin, installGems, installOptions, listGems, listSources, ruby, uninstallGems, user } from "./gem.ts";

const gems = kind("a list, or text with blanks", (value) =>
  typeof value === "string" ? value.trim().split(/\s+/) : readAs(listOf(text()), value),
)("The gems.");

const where = { ruby, user, gem_bin: gemBin };
const aliases = { runas: "user" };

export const install = defineFunction({
  summary: "Install Ruby gems.",
  args: { gems, ruby, gem_bin: gemBin, user, ...installOptions },
  aliases,
  run: (args, context) => installGems(args.gems, args, context),
});

export const uninstall = defineFunction({
  summary: "Remove every version of Ruby gems.",
  args: { gems, ...where },
  aliases,
  run: (args, context) => uninstallGems(args.gems, args, context),
});

export const update = defineFunction({
  summary: "Update Ruby gems.",
  args: { gems, ...where },
  aliases,
  run: (args, context) => gem(["update", ...args.gems.map(checkName)], args, context),
});

export const list = defineFunction({
  summary: "The installed gems, with their versions.",
  effect: "reads",
  args: { prefix: optional(text("Only those whose names hold this."), ""), ...where },
  aliases,
  run: (args, context) => listGems(args.prefix, args, context),
});

export const list_upgrades = defineFunction({
  summary: "The gems that have a newer version, with that version.",
  effect: "reads",
  args: where,
  aliases,
  async run(args, context) {
    const rows = (await gem(["outdated"], args, context)).matchAll(/^(\S+) \(\S+ < (\S+)\)/gm);
    return new Map([...rows].map(([, name = "", version]) => [name, version]));
  },
});

export const version = defineFunction({
  summary: "The version of gem itself.",
  effect: "reads",
  args: where,
  aliases,
  run: (args, context) => gem(["--version"], args, context),
});

export const sources_list = defineFunction({
  summary: "List the places that gems are installed from.",
  effect: "reads",
  args: where,
  aliases,
  run: listSources,
});

export const sources_add = defineFunction({
  summary: "Add a place to install gems from.",
  args: { source_uri: operand("Its URL."), ...where },
  aliases,
  run: (args, context) => gem(["sources", "--add", args.source_uri], args, context),
});

export const sources_remove = defineFunction({
  summary: "Remove a place to install gems from.",
  args: sources_add.args,
  aliases,
  run: (args, context) => gem(["sources", "--remove", args.source_uri], args, context),
});
