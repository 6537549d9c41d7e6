// The repositories of dnf, yum and zypper.
import { UserError } from "../../../../shared/errors.ts";
import { withoutCredentials } from "../../../../shared/files/url.ts";
import { flag, readAs } from "../../../../shared/functions/args.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import { expandGlob } from "../../../../shared/host/glob.ts";
import { str } from "../../../../shared/values/repr.ts";
import { type Data, isList, type Value } from "../../../../shared/values/value.ts";
import { program } from "../managers/dnf.ts";
import { tool } from "../managers/manager.ts";
import { ask } from "../managers/zypper.ts";
import { managerOf } from "../system.ts";
import type { Locating, Repositories, Settings } from "./arguments.ts";
import {
  addSection,
  commentsOf,
  type Keys,
  keysOf,
  replaceSection,
  rewrite,
  type Section,
  sectionsOf,
} from "./repo-file.ts";

const isZypper = (context: Context): boolean => managerOf(context).name === "zypper";

const foldersOf = ({ basedir }: Locating, context: Context): string[] =>
  basedir ??
  (isZypper(context) ? ["/etc/zypp/repos.d"] : ["/etc/yum.repos.d", "/etc/yum/repos.d", "/etc/distro.repos.d"]);

const readSections = (where: Locating, context: Context): Section[] =>
  foldersOf(where, context).flatMap((folder) => expandGlob(`${folder}/*.repo`).flatMap(sectionsOf));

/** As Salt shows it: zypper's switches are booleans, and dnf's stay text. */
function shownValue(key: string, value: string | undefined, context: Context): Data {
  if (value === undefined) return null;
  if (key.includes("password")) return "********";
  if (isZypper(context) && ["0", "1", "NONE"].includes(value)) return value === "NONE" ? null : value === "1";
  return value.replace(/(\w:\/\/)[^/\s]*@/g, "$1");
}

function describe(section: Section, context: Context): Record<string, Data> {
  const fields = [...keysOf(section)].map(([key, value]) => [key, shownValue(key, value, context)]);
  const comments = commentsOf(section);
  const own = isZypper(context) ? { alias: section.id } : { file: section.file, ...(comments.length && { comments }) };
  return { ...Object.fromEntries(fields), ...own };
}

function written(value: Value): string | undefined {
  if (typeof value === "boolean") return value ? "1" : "0";
  const text = isList(value) ? value.map((one) => str(one)).join("\n") : str(value ?? "");
  return text.replace(/\s*\n\s*/g, "\n").trim() || undefined;
}

const ZYPPER_NAMES = new Map(Object.entries({ url: "baseurl", mirrorlist: "baseurl", cache: "keeppackages" }));
const ADDRESSES = ["baseurl", "mirrorlist", "metalink"];

function wantedKeys(id: string, wanted: Settings, isNew: boolean, context: Context): Keys {
  const keys: Keys = new Map();
  if (wanted.humanname || isNew) keys.set("name", written(wanted.humanname || id));
  for (const [key, value] of wanted.options) {
    if (!/^\w[\w.-]*$/.test(str(key))) throw new UserError(`'${str(key)}' cannot be a key of a .repo file.`);
    keys.set((isZypper(context) && ZYPPER_NAMES.get(str(key))) || str(key), written(value));
  }
  const enabled = wanted.disabled === undefined ? wanted.enabled : !wanted.disabled;
  if (enabled !== undefined) keys.set("enabled", written(enabled));
  if (isZypper(context) && wanted.refresh !== undefined) keys.set("autorefresh", written(wanted.refresh));
  // The address that is given replaces one of another kind, which would otherwise win or stay as a fallback.
  if (ADDRESSES.some((key) => keys.get(key))) for (const key of ADDRESSES) keys.set(key, keys.get(key));
  return keys;
}

/** `1`, `True` and `yes` are one value, and a missing `enabled` means on. */
function isSame(key: string, old: string | undefined, wanted: string | undefined): boolean {
  const asFlag = (value?: string): boolean | undefined =>
    value === "0" || value === "1" ? value === "1" : value ? readAs(flag(), value) : undefined;
  const have = old ?? (key === "enabled" ? "1" : undefined);
  return (have || undefined) === wanted || (asFlag(have) !== undefined && asFlag(have) === asFlag(wanted));
}

const coprOf = (name: string, { copr }: Locating, context: Context): string | undefined =>
  isZypper(context) ? undefined : (copr?.replace(/^copr:/, "") ?? /^copr:([^:]+\/[^:]+)$/.exec(name)?.[1]);

function idOf(name: string, where: Locating, context: Context): string {
  const copr = coprOf(name, where, context);
  const id = copr ? `copr:copr.fedorainfracloud.org:${copr.replace("@", "group_").replace("/", ":")}` : name;
  if (/^[^\s/[\].-][^\n/[\]]*$/.test(id) && (isZypper(context) || !/\s/.test(id))) return id;
  throw new UserError(`'${withoutCredentials(name)}' cannot be a repository's id. Use letters, digits and -_.:`);
}

const find = (id: string, where: Locating, context: Context): Section | undefined =>
  readSections(where, context).find((section) => section.id === id);

export const rpmRepositories: Repositories = {
  list: (where, context) => new Map(readSections(where, context).map((one) => [one.id, describe(one, context)])),

  get(name, where, context) {
    const section = find(idOf(name, where, context), where, context);
    return section ? describe(section, context) : {};
  },

  async planSet(name, wanted, context) {
    const [id, copr] = [idOf(name, wanted, context), coprOf(name, wanted, context)];
    const old = find(id, wanted, context);
    const have = keysOf(old);
    const all = [...wantedKeys(id, wanted, !old && !copr, context)];
    const keys: Keys = new Map(old ? all.filter(([key, value]) => !isSame(key, have.get(key), value)) : all);
    const comments = wanted.comments
      ?.flatMap((comment) => comment.trim().split(/\s*\n\s*/))
      .map((one) => one.replace(/^#\s*/, ""));
    const show = (key: string, value?: string): Data => shownValue(key, value, context);
    const changes: Record<string, Data> = Object.fromEntries(
      [...keys].map(([key, value]) => [key, { old: show(key, have.get(key)), new: show(key, value) }]),
    );
    if (comments && comments.join("\n") !== commentsOf(old).join("\n"))
      changes.comments = { old: commentsOf(old), new: comments };
    if (old && !Object.keys(changes).length) return undefined;
    const imports = wanted.gpgautoimport && isZypper(context);
    return {
      changes: old ? changes : { repo: copr ? `copr:${copr}` : id },
      async apply(write) {
        if (copr && !old) await tool(write, [program(), "-y", "copr", "enable", "--", copr]);
        const section = find(id, wanted, write);
        const file = wanted.file?.endsWith(".repo") ? wanted.file : `${foldersOf(wanted, write)[0]}/${id}.repo`;
        if (section) replaceSection(section, rewrite(section, keys, comments));
        else if (ADDRESSES.some((key) => keys.get(key))) addSection(id, file, keys, comments);
        else throw new UserError(`The new repository '${id}' needs a baseurl or a mirrorlist.`);
      },
      afterwards: imports ? (write) => ask(["--gpg-auto-import-keys", "refresh", id], {}, write) : undefined,
    };
  },

  planRemoval(name, wanted, context) {
    const section = find(idOf(name, wanted, context), wanted, context);
    return section && { changes: { repo: name }, apply: async () => replaceSection(section, []) };
  },
};
