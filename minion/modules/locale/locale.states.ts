import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Report, unchanged } from "../../../shared/functions/state.ts";
import { generateLocale, isAvailable, localeName, setSystemLocale, systemLocale } from "./locales.ts";

export const present = defineState({
  summary: "Keep a locale compiled.",
  notes: "It needs the GNU C library's `localedef` and the locale's source.",
  args: { name: localeName },
  async plan({ name }, context) {
    if (await isAvailable(context, name)) return unchanged(`The locale ${name} is there`);
    const apply = async (write: Context): Promise<Report> => {
      await generateLocale(write, name);
      return { changes: { locale: name }, comment: `The locale ${name} was compiled` };
    };
    return change({}, apply, `The locale ${name} would be compiled`);
  },
});

export const system = defineState({
  summary: "Keep the machine's locale, its LANG.",
  notes: "Where systemd runs, `localectl` is told too. Only the way without it is tested.",
  args: { name: localeName },
  plan({ name }, context) {
    if (systemLocale(context) === name) return unchanged(`The machine's locale is ${name}`);
    const apply = async (write: Context): Promise<Report> => {
      await setSystemLocale(write, name);
      return { changes: { locale: name }, comment: `The machine's locale was set to ${name}` };
    };
    return change({}, apply, `The machine's locale would be set to ${name}`);
  },
});
