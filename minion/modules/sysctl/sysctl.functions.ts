import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { optional, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { readLines } from "../file/lines.ts";
import { statOf, walk } from "../file/paths.ts";
import {
  config,
  defaultConfig,
  name,
  parseSetting,
  pendingChange,
  putInForce,
  ROOT,
  swapSeparators,
  value,
  valueInForce,
} from "./parameters.ts";

export const default_config = defineFunction({
  summary: "Where parameters are kept: /etc/sysctl.d/99-salt.conf under systemd, else /etc/sysctl.conf.",
  effect: "reads",
  args: {},
  run: defaultConfig,
});

export const get = defineFunction({
  summary: "A kernel parameter's value.",
  effect: "reads",
  args: { name },
  run({ name }) {
    const found = valueInForce(name);
    if (found === undefined) throw new UserError(`The kernel has no parameter ${name} that can be read.`);
    return found;
  },
});

export const show = defineFunction({
  summary: "All kernel parameters, or those in a file.",
  effect: "reads",
  args: { config_file: optional(text("The file.")) },
  run({ config_file }) {
    if (config_file) {
      const settings = readLines(config_file).map(parseSetting);
      return statOf(config_file) ? new Map(settings.filter((one) => one !== undefined)) : [];
    }
    const names = [...walk(ROOT)].map(({ file }) => swapSeparators(path.relative(ROOT, file)));
    // Reading vm.stat_refresh makes the kernel do work.
    return new Map(names.filter((one) => one !== "vm.stat_refresh").map((one) => [one, valueInForce(one)]));
  },
});

export const assign = defineFunction({
  summary: "Set a kernel parameter until the next boot.",
  effect: "idempotent",
  args: { name, value },
  run({ name, value }) {
    putInForce(name, value);
    return { [name]: value };
  },
});

export const persist = defineFunction({
  summary: "Set a kernel parameter, now and for later boots. Gives `Updated` or `Already set`.",
  effect: "idempotent",
  args: { name, value, config },
  run({ name, value, config = defaultConfig() }) {
    const pending = pendingChange(name, value, config);
    pending?.();
    return pending ? "Updated" : "Already set";
  },
});
