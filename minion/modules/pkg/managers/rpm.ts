// What is installed on a system of dnf, yum or zypper.
import { type Context, perJob } from "../../../../shared/functions/context.ts";
import { str } from "../../../../shared/values/repr.ts";
import { compareRpm } from "../versions.ts";
import { addTo, complaint, type Details, lines, type Manager, tool, type Versions } from "./manager.ts";

const IDENTITY = "%{NAME}.%{ARCH}\t%|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}";

export function normalize(name: string, { grains }: Context): string {
  const own = ["noarch", ...["osarch", "cpuarch"].map((grain) => str(grains.get(grain) ?? ""))];
  const dot = name.lastIndexOf(".");
  return dot > 0 && own.includes(name.slice(dot + 1)) ? name.slice(0, dot) : name;
}

export const plainVersion = (version: string): string => version.replace(/^0:/, "");

/** A name, and the `.ARCH` at its end if it has one. */
export function splitArchitecture(name: string): [string, string] {
  const found = /\.(noarch|i[3-6]86|x86_64|aarch64|armv\w+|ppc\w*|s390x?|riscv64)$/.exec(name);
  return found ? [name.slice(0, found.index), found[0]] : [name, ""];
}

/** Rows of `name.arch` and version. */
export function readVersions(rows: readonly (readonly string[])[], context: Context): Versions {
  const found: Versions = new Map();
  for (const [name = "", version = ""] of rows) addTo(found, normalize(name, context), plainVersion(version));
  for (const versions of found.values()) versions.sort(compareRpm);
  return found;
}

/** What rpm says of something that it does not know has no tab, and is left out. */
async function query(what: readonly string[], format: string, context: Context): Promise<string[][]> {
  const accept = what.includes("--all") || what.includes("--package") ? [0] : "any";
  const { stdout } = await tool(context, ["rpm", "--query", `--queryformat=${format}`, ...what], { accept });
  return lines(stdout).flatMap((line) => (line.includes("\t") ? [line.split("\t")] : []));
}

const databaseFolder = perJob(async (context) => (await tool(context, ["rpm", "--eval", "%_dbpath"])).stdout.trim());

const DETAILS = {
  version: "VERSION",
  release: "RELEASE",
  epoch: "EPOCH",
  arch: "ARCH",
  vendor: "VENDOR",
  group: "GROUP",
  license: "LICENSE",
  packager: "PACKAGER",
  url: "URL",
  size: "SIZE",
  source_rpm: "SOURCERPM",
  build_host: "BUILDHOST",
  build_date_time_t: "BUILDTIME",
  install_date_time_t: "INSTALLTIME",
  summary: "SUMMARY",
  description: "DESCRIPTION",
};

function readDetails(values: readonly string[]): Details {
  const found: Details = {};
  for (const [i, key] of Object.keys(DETAILS).entries()) {
    const value = values[i] ?? "(none)";
    if (value === "(none)") continue;
    found[key] = key.endsWith("_time_t") ? Number(value) : value;
    if (!key.endsWith("_time_t")) continue;
    found[key.replace("_time_t", "")] = new Date(Number(value) * 1000).toISOString().replace(/\.\d+/, "");
  }
  return found;
}

export const rpm = {
  compare: compareRpm,
  extension: ".rpm",
  normalize,

  async database(context) {
    const folder = await databaseFolder(context);
    return ["rpmdb.sqlite", "Packages", "Packages.db"].map((file) => `${folder}/${file}`);
  },

  async inventory(context) {
    const rows = await query(["--all", "--nosignature", "--nodigest"], `${IDENTITY}\n`, context);
    const withoutKeys = rows.filter(([name]) => !name?.startsWith("gpg-pubkey."));
    return { installed: readVersions(withoutKeys, context) };
  },

  async providers(names, context) {
    const format = "[%{PROVIDENAME}\t%{=NAME}\n][%{FILENAMES}\t%{=NAME}\n]";
    const rows = await query(["--whatprovides", "--", ...names], format, context);
    return new Map(rows.flatMap(([provided = "", name = ""]) => (names.includes(provided) ? [[provided, name]] : [])));
  },

  async describe(file, context) {
    const [[name = "", version = ""] = []] = await query(["--nosignature", "--package", file], IDENTITY, context);
    return { name: normalize(name, context), version: plainVersion(version) };
  },

  owner: async (path, context) => (await query(["--file", "--", path], "%{NAME}\t\n", context))[0]?.[0] ?? "",

  files: async (name, context) => (await query(["--", name], "[%{FILENAMES}\t\n]", context)).map(([file = ""]) => file),

  async details(names, context) {
    const format = `%{NAME}.%{ARCH}${Object.values(DETAILS)
      .map((tag) => `\x1f%{${tag}}`)
      .join("")}\x1e`;
    const { stdout } = await tool(context, ["rpm", "--query", `--queryformat=${format}`, "--", ...names]);
    const rows = stdout.split("\x1e").slice(0, -1);
    return new Map(
      rows.map((row) => row.split("\x1f")).map(([name = "", ...rest]) => [normalize(name, context), readDetails(rest)]),
    );
  },
} satisfies Partial<Manager>;

const FILE_TYPES: Readonly<Record<string, string>> = { c: "config", d: "doc", g: "ghost", l: "license", r: "readme" };
const ASPECTS = ["size", "mode", "md5sum", "device major/minor number", "readlink path", "user", "group", "mtime"];

export interface Verification {
  readonly ignore_types?: readonly string[];
  readonly verify_options?: readonly string[];
}

/** The files of these packages, or of all, that are not as they were installed. */
export async function alteredFiles(
  names: readonly string[],
  { ignore_types = [], verify_options = [] }: Verification,
  context: Context,
): Promise<Map<string, { type?: string; missing?: true; mismatch?: string[] }>> {
  const which = names.length ? ["--", ...names] : ["--all"];
  const argv = ["rpm", "--verify", ...verify_options.map((option) => `--${option}`), ...which];
  const result = await tool(context, argv, { accept: "any" });
  if (result.status !== 0 && !result.stdout.trim()) throw complaint("rpm", result);
  const rows = [...result.stdout.matchAll(/^(missing|[\w.?]{8,9}) +(?:([a-z]) )?(\/.*)$/gm)];
  return new Map(
    rows.flatMap(([, marks = "", letter = "", file = ""]) => {
      const type = FILE_TYPES[letter];
      if (type && ignore_types.includes(type)) return [];
      const mismatch = [...ASPECTS, "capabilities"].filter((_, i) => /\w/.test(marks[i] ?? ""));
      return [[file, { type, ...(marks === "missing" ? { missing: true as const } : { mismatch }) }]];
    }),
  );
}
