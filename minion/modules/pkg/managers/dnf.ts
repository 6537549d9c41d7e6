// dnf, and yum where there is no dnf: they take the same commands.
import { UserError } from "../../../../shared/errors.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import { readIfThere } from "../../../../shared/host/atomic.ts";
import { which } from "../../../../shared/host/exec.ts";
import { type Options, recommends } from "../arguments.ts";
import {
  complaint,
  lines,
  type Manager,
  newestOffers,
  type Target,
  tool,
  transaction,
  type Versions,
} from "./manager.ts";
import { readVersions, rpm, splitArchitecture } from "./rpm.ts";

export const program = (): string => (which("dnf") || !which("yum") ? "dnf" : "yum");

function command(options: Options): string[] {
  const { fromrepo, disablerepo = [], enablerepo = [], disableexcludes, setopt = [], exclude = [] } = options;
  const recommended = recommends(options);
  return [
    ...[program(), "-y"],
    ...(fromrepo ? ["*"] : disablerepo).map((repo) => `--disablerepo=${repo}`),
    ...(fromrepo ? [fromrepo] : enablerepo).map((repo) => `--enablerepo=${repo}`),
    ...(disableexcludes ? [`--disableexcludes=${disableexcludes}`] : []),
    ...setopt.map((option) => `--setopt=${option}`),
    ...exclude.map((name) => `--exclude=${name}`),
    ...(recommended === undefined ? [] : [`--setopt=install_weak_deps=${Number(recommended)}`]),
    ...(options.skip_verify ? ["--nogpgcheck"] : []),
  ];
}

function change(verb: string, words: readonly string[], options: Options, context: Context): Promise<void> {
  const argv = [...command(options), verb, ...(options.downloadonly ? ["--downloadonly"] : []), ...words];
  return transaction(context, argv, { env: options.env });
}

/** A listing has three words to a package, which a long name spreads over two lines. */
async function list(words: readonly string[], options: Options, context: Context): Promise<Versions> {
  const result = await tool(context, [...command(options), "-q", "list", ...words], {
    env: options.env,
    accept: "any",
  });
  if (result.status !== 0 && !/No matching packages/i.test(result.stderr)) throw complaint(program(), result);
  const rows = [...result.stdout.matchAll(/^(\S+\.\w+)\s+(\S+-\S+)\s+\S+/gm)].map((row) => row.slice(1));
  return readVersions(rows, context);
}

function spell({ name, version, file }: Target): string {
  const [bare, architecture] = splitArchitecture(name);
  return file ?? (version ? `${bare}-${version}${architecture}` : name);
}

/** The names in dnf 4's and yum's lists, as `name-0:1.2-3.*` and `0:name-1.2-3.*`, and in dnf 5's. */
function lockedNames(): string[] {
  const read = (file: string): string => readIfThere(file)?.toString() ?? "";
  const entries = ["/etc/dnf/plugins/versionlock.list", "/etc/yum/pluginconf.d/versionlock.list"].flatMap((file) =>
    lines(read(file)).flatMap((line) => /^(?![#!])(?:\d+:)?(\S+)-[^-]+-[^-]+$/.exec(line.trim())?.[1] ?? []),
  );
  const newer = [...read("/etc/dnf/versionlock.toml").matchAll(/^name = "(.+)"/gm)].map(([, name = ""]) => name);
  return [...new Set([...entries, ...newer])];
}

export const dnf: Manager = {
  ...rpm,
  name: "dnf",
  caches: ["/var/cache/dnf", "/var/cache/libdnf5", "/var/cache/yum"],

  holds: {
    released: "",
    list: async () => lockedNames(),
    async set(names, held, context) {
      const words = held || program() === "dnf" ? names : names.map((name) => `*:${name}-[0-9]*`);
      const result = await tool(context, [program(), "versionlock", held ? "add" : "delete", ...words], {
        accept: "any",
      });
      if (/No such command/.test(result.stdout + result.stderr)) {
        throw new UserError(`Holding packages needs the versionlock plug-in of ${program()}. Install it first.`);
      }
      if (result.status !== 0) throw complaint(program(), result);
    },
  },

  offers: async (names, options, context) =>
    newestOffers(await list(["--showduplicates", ...names], options, context), rpm.compare),

  async upgrades(options, context) {
    const found = await list([program() === "dnf" ? "--upgrades" : "updates"], options, context);
    return new Map([...found].map(([name, versions]) => [name, versions.at(-1) ?? ""]));
  },

  async refresh(options, context) {
    const { env } = options;
    await tool(context, [...command(options), "-q", "clean", "expire-cache"], { env });
    return (
      (await tool(context, [...command(options), "-q", "check-update"], { env, accept: [0, 100] })).status === 100 ||
      null
    );
  },

  async install(targets, options, context) {
    for (const step of [undefined, "downgrade", "reinstall"]) {
      const these = targets.filter((target) => target.step === step);
      if (these.length) await change(step ?? "install", these.map(spell), options, context);
    }
  },

  remove: (targets, _purge, options, context) => change("remove", targets.map(spell), options, context),

  upgrade: (options, context) => change("upgrade", [], options, context),

  unneeded: async (context) => [...(await list(["--autoremove"], {}, context)).keys()],
};

export type Group = Record<"mandatory" | "default" | "optional" | "conditional", string[]>;

/** A group's packages. An environment has those of its mandatory and default groups. */
export async function readGroup(name: string, options: Options, context: Context): Promise<Group> {
  const { stdout } = await tool(context, [...command(options), "-q", "group", "info", "--", name], {
    env: options.env,
  });
  if (!/Group:/.test(stdout)) throw new UserError(`The repositories have no group '${name}'.`);
  const group: Group = { mandatory: [], default: [], optional: [], conditional: [] };
  for (const [, kind = "", what, body = ""] of stdout.matchAll(/^ (\w+) (Packages|Groups):\n((?: {2,}.*\n?)*)/gm)) {
    const members = lines(body).map((line) => line.trim().replace(/^[-+=]/, ""));
    if (what === "Packages") group[kind.toLowerCase() as keyof Group]?.push(...members);
    for (const member of what === "Groups" && kind !== "Optional" ? members : []) {
      const inner = await readGroup(member, options, context);
      for (const key of Object.keys(group) as (keyof Group)[]) group[key].push(...inner[key]);
    }
  }
  return group;
}
