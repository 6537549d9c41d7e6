import type { Context } from "../../../../shared/functions/context.ts";
import { readIfThere } from "../../../../shared/host/atomic.ts";
import { type Options, recommends } from "../arguments.ts";
import { LOCK_SECONDS, lines, type Manager, newestOffers, type Target, tool, transaction } from "./manager.ts";
import { normalize, plainVersion, readVersions, rpm, splitArchitecture } from "./rpm.ts";
import { readStanzas } from "./stanzas.ts";

/** Besides 0: updates wait, a reboot or a restart is needed, or a repository was skipped. */
const SUCCESS = [0, 100, 101, 102, 103, 106];
const NO_MATCH = 104;

const environment = (options: Options): Record<string, string> => ({
  ZYPP_LOCK_TIMEOUT: String(LOCK_SECONDS),
  ...options.env,
});

const from = (option: string, { fromrepo }: Options): string[] => (fromrepo ? [option, fromrepo] : []);

export async function ask(words: readonly string[], options: Options, context: Context): Promise<string> {
  const accept = [...SUCCESS, NO_MATCH];
  return (await tool(context, ["zypper", "--non-interactive", ...words], { env: environment(options), accept })).stdout;
}

/** The attributes of each element of one name in zypper's XML. */
async function elements(
  tag: string,
  words: readonly string[],
  options: Options,
  context: Context,
): Promise<Record<string, string | undefined>[]> {
  const xml = await ask(["--xmlout", "--no-refresh", ...words], options, context);
  return [...xml.matchAll(new RegExp(`<${tag} ([^>]*)>`, "g"))].map(([, attributes = ""]) =>
    Object.fromEntries([...attributes.matchAll(/([\w-]+)="([^"]*)"/g)].map((pair) => pair.slice(1))),
  );
}

function change(words: readonly string[], options: Options, context: Context): Promise<void> {
  const argv = ["zypper", "--non-interactive", "--no-refresh", ...(options.skip_verify ? ["--no-gpg-checks"] : [])];
  return transaction(context, [...argv, ...words], { env: environment(options), accept: SUCCESS });
}

function solverOptions(options: Options): string[] {
  const [recommended, keepsVendor] = [recommends(options), options.novendorchange];
  return [
    "--auto-agree-with-licenses",
    ...(recommended === undefined ? [] : [recommended ? "--recommends" : "--no-recommends"]),
    ...(keepsVendor === undefined ? [] : [keepsVendor ? "--no-allow-vendor-change" : "--allow-vendor-change"]),
    ...(options.downloadonly ? ["--download-only"] : []),
  ];
}

const spell = ({ name, version, file }: Target): string => file ?? (version ? `${name}=${version}` : name);

export const zypper: Manager = {
  ...rpm,
  name: "zypper",
  caches: ["/var/cache/zypp/packages"],

  holds: {
    released: "",
    async list() {
      const locks = readStanzas(readIfThere("/etc/zypp/locks")?.toString() ?? "");
      return locks.flatMap(
        (lock) => ((lock.get("type") ?? "package") === "package" && lock.get("solvable_name")) || [],
      );
    },
    set: async (names, held, context) => void (await ask([held ? "addlock" : "removelock", ...names], {}, context)),
  },

  async offers(names, options, context) {
    const search = ["search", "--details", "--match-exact", "--type=package", ...from("--repo", options)];
    const bare = names.map((name) => splitArchitecture(name)[0]);
    const found = await elements("solvable", [...search, ...bare], options, context);
    const rows = found.map(({ name, arch, edition = "" }) => [`${name}.${arch}`, edition]);
    return newestOffers(readVersions(rows, context), rpm.compare);
  },

  async upgrades(options, context) {
    const found = await elements("update", ["list-updates", ...from("--repo", options)], options, context);
    return new Map(
      found.map(({ name, arch, edition = "" }) => [normalize(`${name}.${arch}`, context), plainVersion(edition)]),
    );
  },

  async refresh(options, context) {
    const output = await ask([...(options.skip_verify ? ["--no-gpg-checks"] : []), "refresh"], options, context);
    const rows = [...output.matchAll(/^(Repository|Building repository) '(.+)' (?:is up to date|cache)/gm)];
    return new Map(rows.map(([, how, name = ""]) => [name, how !== "Repository"]));
  },

  async install(targets, options, context) {
    const install = ["install", ...solverOptions(options), ...from("--from", options)];
    const [again, others] = [true, false].map((is) => targets.filter(({ step }) => (step === "reinstall") === is));
    const older = others?.some(({ step }) => step) ? ["--oldpackage"] : [];
    if (others?.length) await change([...install, ...older, ...others.map(spell)], options, context);
    if (again?.length) await change([...install, "--force", ...again.map(spell)], options, context);
  },

  remove: (targets, _purge, options, context) => change(["remove", ...targets.map(spell)], options, context),

  upgrade(options, context) {
    const verb = options.dist_upgrade
      ? ["dist-upgrade", ...from("--from", options)]
      : ["update", ...from("--repo", options)];
    return change([...verb, ...solverOptions(options)], options, context);
  },

  async unneeded(context) {
    const table = lines(await ask(["--quiet", "--no-refresh", "packages", "--unneeded"], {}, context));
    return [...new Set(table.flatMap((row) => (row.startsWith("i") && row.split("|")[2]?.trim()) || []))];
  },
};
