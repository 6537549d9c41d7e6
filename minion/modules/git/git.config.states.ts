import { optional, text } from "../../../shared/functions/args.ts";
import { MASK } from "../../../shared/functions/secrets.ts";
import { change, defineState, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import { equal } from "../../../shared/values/value.ts";
import { asUser, cwd, output_encoding } from "./arguments.ts";
import { whenReady } from "./checkout.ts";
import { all, global, Settings, value_regex, valueArguments, valuesOf } from "./config.ts";
import { redacted } from "./git.ts";

const where = { repo: optional(cwd), ...asUser, output_encoding, global };

const shown = (key: string, values: readonly string[] | undefined): string[] | null =>
  values?.map((value) => (/(pass(word)?|token|extraheader)$/i.test(key) ? MASK : redacted(value))) ?? null;

export const config_set = defineState({
  summary: "Keep a setting of git's at a value, or at several.",
  args: { name: text("The key."), ...valueArguments, ...where },
  plan(args, context) {
    const { name } = args;
    const [settings, values] = [new Settings(context, args.repo, args), valuesOf(args)];
    return whenReady(args, [args.repo], { new: shown(name, values) }, async () => {
      const old = await settings.get(name);
      if (equal(old ?? [], values)) return unchanged(`${redacted(name)} is already set`);
      const difference = { old: shown(name, old), new: shown(name, values) };
      const apply = async (): Promise<Report> => {
        await settings.set(name, values);
        return { changes: { [redacted(name)]: difference }, comment: `${redacted(name)} was set` };
      };
      return change(difference, apply, `${redacted(name)} would be set`);
    });
  },
});

export const config_unset = defineState({
  summary: "Keep settings of git's absent.",
  args: { name: text("A regular expression that matches whole keys."), value_regex, all, ...where },
  plan(args, context) {
    const settings = new Settings(context, args.repo, args);
    return whenReady(args, [args.repo], { [args.name]: null }, async () => {
      const found = [...(await settings.matching(`^${args.name.replace(/^\^|\$$/g, "")}$`, args.value_regex))];
      if (!found.length) return unchanged("No such key is set");
      const [several] = found.find(([, values]) => values.length > 1) ?? [];
      if (several && !args.all)
        return failed(`${redacted(several)} has several values. To remove them, set all: True.`);
      const keys = redacted(found.map(([key]) => key).join(", "));
      const apply = async (): Promise<Report> => {
        for (const [key] of found) await settings.unset(key, args.value_regex, true);
        return { comment: `Unset ${keys}` };
      };
      const changes = new Map(found.map(([key, values]) => [redacted(key), shown(key, values)]));
      return change(changes, apply, `Would unset ${keys}`);
    });
  },
});
