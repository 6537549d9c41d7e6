import { UserError } from "../../../../shared/errors.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import { readIfThere } from "../../../../shared/host/atomic.ts";
import type { Options } from "../arguments.ts";
import { compareApk } from "../versions.ts";
import {
  addTo,
  type Details,
  LOCK_SECONDS,
  lines,
  type Manager,
  newestOffers,
  type Target,
  tool,
  transaction,
  type Versions,
} from "./manager.ts";
import { readStanzas } from "./stanzas.ts";

const DATABASE = "/lib/apk/db/installed";

const DETAILS = { version: "V", arch: "A", summary: "T", url: "U", license: "L", packager: "m", size: "I" };

/** `name-1.2-r3`. */
const split = (word: string): [string, string] => {
  const [, name = "", version = ""] = /^(.+)-([^-]+-r\d+)$/.exec(word.trim()) ?? [];
  return [name, version];
};

const repository = ({ fromrepo }: Options): string[] => (fromrepo ? ["--repository", fromrepo] : []);

const ask = async (words: readonly string[], context: Context, accept?: "any"): Promise<string[]> =>
  lines((await tool(context, ["apk", ...words], { accept })).stdout);

function change(words: readonly string[], options: Options, context: Context): Promise<void> {
  if (options.downloadonly) throw new UserError("apk cannot download packages without installing them.");
  const trust = options.skip_verify ? ["--allow-untrusted"] : [];
  const argv = ["apk", "--wait", String(LOCK_SECONDS), ...trust, ...repository(options), ...words];
  return transaction(context, argv, { env: options.env });
}

/** apk keeps a package at a version that it was asked for, so the newest is asked for by name alone. */
const spell = ({ name, version, file, newest }: Target): string =>
  file ?? (version && !newest ? `${name}=${version}` : name);

export const apk: Manager = {
  name: "apk",
  compare: compareApk,
  extension: ".apk",
  caches: [],
  normalize: (name) => name,
  database: async () => [DATABASE],

  async inventory(context) {
    const rows = (await ask(["info", "--verbose"], context)).map(split);
    return { installed: new Map(rows.flatMap(([name, version]) => (name ? [[name, [version]]] : []))) };
  },

  async providers(names, context) {
    const found = new Map<string, string>();
    for (const name of names) {
      const [provider] = await ask(["info", "--installed", name], context, "any");
      if (provider) found.set(name, provider);
    }
    return found;
  },

  async offers(names, options, context) {
    const found: Versions = new Map();
    const words = await ask([...repository(options), "search", "--all", "--exact", ...names], context);
    for (const word of words) addTo(found, ...split(word));
    return newestOffers(found, compareApk);
  },

  async upgrades(options, context) {
    const rows = await ask([...repository(options), "upgrade", "--simulate"], context);
    const found = rows.map((row) => /Upgrading (\S+) \(\S+ -> (\S+)\)/.exec(row) ?? []);
    return new Map(found.flatMap(([, name, version]) => (name && version ? [[name, version]] : [])));
  },

  async refresh({ env }, context) {
    const { stdout } = await tool(context, ["apk", "--wait", String(LOCK_SECONDS), "update"], { env });
    return { changes: {}, result: true, comment: stdout.trim() };
  },

  async install(targets, options, context) {
    const again = targets.filter(({ step, file }) => step === "reinstall" && !file);
    const others = targets.filter((target) => !again.includes(target));
    const upgrade = others.some(({ newest }) => newest) ? ["--upgrade"] : [];
    if (others.length) await change(["add", ...upgrade, ...others.map(spell)], options, context);
    if (again.length) await change(["fix", "--reinstall", ...again.map(({ name }) => name)], options, context);
  },

  remove: (targets, purge, options, context) =>
    change(["del", ...(purge ? ["--purge"] : []), ...targets.map(({ name }) => name)], options, context),

  upgrade: (options, context) =>
    change(["upgrade", ...(options.dist_upgrade ? ["--available"] : [])], options, context),

  async describe(file, context) {
    const { stdout } = await tool(context, ["tar", "-xzOf", file, ".PKGINFO"]);
    const field = (name: string): string => new RegExp(`^${name} = (.*)`, "m").exec(stdout)?.[1] ?? "";
    return { name: field("pkgname"), version: field("pkgver") };
  },

  async owner(path, context) {
    const [answer = ""] = await ask(["info", "--who-owns", "--", path], context, "any");
    return split(/ is owned by (\S+)$/.exec(answer)?.[1] ?? "")[0];
  },

  files: async (name, context) => (await ask(["info", "--contents", name], context)).slice(1).map((file) => `/${file}`),

  async details(names) {
    const stanzas = readStanzas(readIfThere(DATABASE)?.toString() ?? "");
    const fields = (stanza: Map<string, string>): Details =>
      Object.fromEntries(Object.entries(DETAILS).map(([key, letter]) => [key, stanza.get(letter) ?? ""]));
    const all = stanzas.map((stanza) => [stanza.get("P") ?? "", fields(stanza)] as const);
    return new Map(all.filter(([name]) => names.includes(name)));
  },
};
