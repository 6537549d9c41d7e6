import fs from "node:fs";
import { UserError } from "../../../../shared/errors.ts";
import { withoutCredentials } from "../../../../shared/files/url.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import { poll } from "../../../../shared/host/poll.ts";
import { type Options, recommends } from "../arguments.ts";
import { dpkg } from "./dpkg.ts";
import { complaint, LOCK_SECONDS, lines, type Manager, type Offer, tool, transaction } from "./manager.ts";

const UNATTENDED = {
  DEBIAN_FRONTEND: "noninteractive",
  APT_LISTBUGS_FRONTEND: "none",
  APT_LISTCHANGES_FRONTEND: "none",
  UCF_FORCE_CONFFOLD: "1",
};

const FORCE = ["downgrades", "unauthenticated", "remove-essential", "change-held-packages"];

const release = ({ fromrepo }: Options): string[] => (fromrepo ? ["-o", `APT::Default-Release=${fromrepo}`] : []);
const upgradeVerb = (options: Options): string => (options.dist_upgrade ? "dist-upgrade" : "upgrade");

function aptGet(words: readonly string[], options: Options, context: Context): Promise<void> {
  const conflicts = options.force_conf_new ? ["confnew"] : ["confold", "confdef"];
  const recommended = recommends(options);
  const argv = [
    ...["apt-get", "-q", "-y", "-o", `DPkg::Lock::Timeout=${LOCK_SECONDS}`, ...release(options)],
    ...conflicts.flatMap((choice) => ["-o", `DPkg::Options::=--force-${choice}`]),
    ...(options.force_yes ? FORCE.map((what) => `--allow-${what}`) : []),
    ...(options.allow_downgrades ? ["--allow-downgrades"] : []),
    ...(options.skip_verify ? ["--allow-unauthenticated"] : []),
    ...(options.downloadonly ? ["--download-only"] : []),
    ...(options.only_upgrade ? ["--only-upgrade"] : []),
    ...(recommended === undefined ? [] : [recommended ? "--install-recommends" : "--no-install-recommends"]),
  ];
  const ucf = options.force_conf_new ? { UCF_FORCE_CONFFOLD: undefined, UCF_FORCE_CONFFNEW: "1" } : {};
  return transaction(context, [...argv, ...words], { env: { ...UNATTENDED, ...ucf, ...options.env } });
}

async function simulate(verb: string, options: Options, context: Context): Promise<string> {
  return (await tool(context, ["apt-get", "--simulate", ...release(options), verb], { env: options.env })).stdout;
}

function readOffer(block: string): Offer {
  const candidate = /^ {2}Candidate: (\S+)/m.exec(block)?.[1];
  const versions = [...block.matchAll(/^ (?:\*\*\*| {3}) (\S+) -?\d+/gm)].map(([, version = ""]) => version);
  return { candidate: candidate === "(none)" ? undefined : candidate, versions: versions.sort(dpkg.compare) };
}

const FETCHED: Readonly<Record<string, boolean | null>> = { Get: true, Hit: null, Ign: false, Err: false };

export const apt: Manager = {
  ...dpkg,
  name: "apt",
  caches: ["/var/cache/apt/archives"],

  holds: {
    released: "install",
    list: async (context) => (await dpkg.inventory(context)).selections.get("hold") ?? [],
    set: async (names, held, context) => void (await tool(context, ["apt-mark", held ? "hold" : "unhold", ...names])),
  },

  async offers(names, options, context) {
    const { stdout } = await tool(context, ["apt-cache", "-q", ...release(options), "policy", ...names]);
    const blocks = stdout.split(/^(\S+):\n/m).slice(1);
    const found = new Map<string, Offer>();
    for (let i = 0; i < blocks.length; i += 2) {
      found.set(dpkg.normalize(blocks[i] ?? "", context), readOffer(blocks[i + 1] ?? ""));
    }
    return found;
  },

  async upgrades(options, context) {
    const planned = (await simulate(upgradeVerb(options), options, context)).matchAll(/^Conf (\S+) \((\S+)/gm);
    return new Map([...planned].map(([, name = "", version = ""]) => [name, version]));
  },

  async refresh({ cache_valid_time = 0, failhard, env }, context) {
    const refreshed = fs.statSync("/var/lib/apt/lists", { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (cache_valid_time && refreshed + cache_valid_time * 1000 > Date.now()) return {};
    // apt's own lock time-out does not cover the index.
    const result = await poll(
      () => tool(context, ["apt-get", "-q", "update"], { env, accept: "any" }),
      ({ stderr }) => !stderr.includes("Could not get lock"),
      { seconds: LOCK_SECONDS, intervalSeconds: 2, signal: context.job.signal },
    );
    if (result.status !== 0) throw complaint("apt-get update", result);
    const fetches = [...withoutCredentials(result.stdout).matchAll(/^(Get|Hit|Ign|Err)\S* (.*?)(?: \[[^\]]*B\])?$/gm)];
    const errors = fetches.filter(([, how]) => how === "Err").map(([, , what]) => what);
    if (errors.length && failhard) throw new UserError(`apt could not fetch: ${errors.join(", ")}`);
    if (errors.length) context.log.warning(`apt could not fetch: ${errors.join(", ")}`);
    return new Map(fetches.map(([, how = "", what = ""]) => [what, FETCHED[how] ?? null]));
  },

  install(targets, options, context) {
    const words = targets.map(({ name, version, file }) => file ?? (version ? `${name}=${version}` : name));
    const has = (step: string): boolean => targets.some((target) => target.step === step);
    const command = [...(has("reinstall") ? ["--reinstall"] : []), "install", ...words];
    return aptGet(command, { ...options, allow_downgrades: has("downgrade") }, context);
  },

  remove: (targets, purge, options, context) =>
    aptGet([purge ? "purge" : "remove", ...targets.map(({ name }) => name)], options, context),

  upgrade: (options, context) => aptGet([upgradeVerb(options)], options, context),

  async unneeded(context) {
    return lines(await simulate("autoremove", {}, context)).flatMap((line) => /^Remv (\S+)/.exec(line)?.[1] ?? []);
  },
};
