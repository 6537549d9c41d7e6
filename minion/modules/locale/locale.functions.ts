import { defineFunction } from "../../../shared/functions/function.ts";
import { availableLocales, generateLocale, isAvailable, localeName, setSystemLocale, systemLocale } from "./locales.ts";

export const list_avail = defineFunction({
  summary: "List the compiled locales.",
  effect: "reads",
  args: {},
  run: (_args, context) => availableLocales(context),
});

export const avail = defineFunction({
  summary: "Whether a locale is compiled.",
  effect: "reads",
  args: { locale: localeName },
  run: ({ locale }, context) => isAvailable(context, locale),
});

export const gen_locale = defineFunction({
  summary: "Compile a locale.",
  effect: "idempotent",
  args: { locale: localeName },
  run: ({ locale }, context) => generateLocale(context, locale).then(() => true),
});

export const get_locale = defineFunction({
  summary: "The machine's locale.",
  effect: "reads",
  args: {},
  run: (_args, context) => systemLocale(context),
});

export const set_locale = defineFunction({
  summary: "Set the machine's locale.",
  effect: "idempotent",
  args: { locale: localeName },
  run: ({ locale }, context) => setSystemLocale(context, locale).then(() => true),
});
