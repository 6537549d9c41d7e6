import { UserError } from "../../../shared/errors.ts";
import { kind } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { which } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";
import { readLines, writeLines } from "../file/lines.ts";
import { statOf } from "../file/paths.ts";
import { splitLines } from "../file/text-file.ts";
import { isBootedWithSystemd } from "../service/manager.ts";

/** LANGUAGE[.CODESET][@MODIFIER][ CHARMAP], as in /etc/locale.gen. */
const LOCALE = /^(\w+)(?:\.([\w-]+))?(@\w+)?(?: ([\w-]+))?$/;
const [SUPPORTED, WANTED] = ["/usr/share/i18n/SUPPORTED", "/etc/locale.gen"];

export const localeName = kind("a locale such as en_US.UTF-8", (value) =>
  LOCALE.test(str(value)) ? str(value) : undefined,
)("The locale.");

/** As `locale -a` prints it. */
function normalised(locale: string): string {
  const [, language = locale, codeset, modifier = ""] = LOCALE.exec(locale.trim()) ?? [];
  return language + (codeset ? `.${codeset.toLowerCase().replaceAll("-", "")}` : "") + modifier;
}

export const availableLocales = async ({ exec }: Context): Promise<string[]> =>
  which("locale") ? splitLines((await exec(["locale", "-a"], { check: true })).stdout) : [];

export const isAvailable = async (context: Context, locale: string): Promise<boolean> =>
  (await availableLocales(context)).some((one) => normalised(one) === normalised(locale));

/** Lists it in locale.gen, or the next upgrade of the C library would drop it. */
function keepWanted(line: string): void {
  const lines = readLines(WANTED);
  if (lines.some((one) => one.trim() === line)) return;
  const at = lines.findIndex((one) => one.replace(/^\s*#/, "").trim() === line);
  writeLines(WANTED, at < 0 ? [...lines, line] : lines.with(at, line));
}

/** Compiles this one alone: `locale-gen` would compile every listed locale again. */
export async function generateLocale(context: Context, locale: string): Promise<void> {
  const listed = readLines(SUPPORTED).find((line) => normalised(line) === normalised(locale));
  const [, language, codeset, modifier = "", stated] = LOCALE.exec(listed?.trim() ?? locale) ?? [];
  const charmap = stated ?? codeset?.toUpperCase().replace("UTF8", "UTF-8");
  if (!charmap || !statOf(`/usr/share/i18n/locales/${language}${modifier}`)) {
    const advice =
      "Check its spelling, and that the package locales (Debian) or glibc-locale-source (Red Hat) is installed.";
    throw new UserError(`This machine has no source for the locale '${locale}'. ${advice}`);
  }
  const name = `${language}${codeset ? `.${codeset}` : ""}${modifier}`;
  await context.exec(["localedef", "-i", `${language}${modifier}`, "-f", charmap, name], { check: true });
  if (statOf(WANTED)) keepWanted(`${name} ${charmap}`);
}

const settingsFile = ({ grains }: Context): string =>
  grains.get("os_family") === "Debian" ? "/etc/default/locale" : "/etc/locale.conf";

const LANG = /^\s*LANG=["']?([^"'\s]*)/;

export const systemLocale = (context: Context): string =>
  readLines(settingsFile(context))
    .flatMap((line) => LANG.exec(line)?.[1] ?? [])
    .at(-1) ?? "";

export async function setSystemLocale(context: Context, locale: string): Promise<void> {
  if (locale.includes(" "))
    throw new UserError(`Give the locale without its character map, as in '${locale.split(" ")[0]}'.`);
  // systemd passes the locale on to the services that it starts, so it is told if it will listen.
  if (isBootedWithSystemd() && which("localectl")) await context.exec(["localectl", "set-locale", `LANG=${locale}`]);
  if (systemLocale(context) === locale) return;
  const others = readLines(settingsFile(context)).filter((line) => !LANG.test(line));
  writeLines(settingsFile(context), [...others, `LANG=${locale}`], { mode: 0o644 });
}
