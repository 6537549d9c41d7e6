// Firewalls are nftables rules in each instance's namespace, so this machine's own rules are never touched.
import fs from "node:fs";
import path from "node:path";
import { readIfThere, replaceFile } from "../../../shared/host/atomic.ts";
import { exec } from "../../../shared/host/exec.ts";
import { parseRule } from "../rules.ts";
import { type Backend, inside, namespaceFile, run } from "./backend.ts";
import { requireNetwork } from "./networks.ts";
import type { Kept, Records } from "./records.ts";

type Instance = Kept<"instance">;
type Firewall = Kept<"firewall">;

const TABLE = "inet saltern";

const isTagged = ({ spec }: Instance, tags: readonly string[]): boolean => tags.some((tag) => spec.tags?.includes(tag));

const covers = ({ spec }: Firewall, instance: Instance): boolean =>
  !spec.target_tags.length || isTagged(instance, spec.target_tags);

const membersOf = (records: Records, network: string): Instance[] =>
  records.all("instance").filter(({ spec }) => spec.network === network);

function matchOf(rule: string): string {
  const { protocol, ports } = parseRule(rule);
  if (ports) return `${protocol} dport ${[...new Set(ports)].join("-")}`;
  return protocol === "all" ? "" : `ip protocol ${protocol}`;
}

function rulesOf({ spec }: Firewall, members: readonly Instance[]): string[] {
  const tagged = members.flatMap((member) => (isTagged(member, spec.source_tags) && member.ip) || []);
  const sources = [...spec.source_ranges.filter((range) => !range.includes(":")), ...tagged];
  return sources.flatMap((source) => spec.rules.map((rule) => `ip saddr ${source} ${matchOf(rule)} accept`));
}

/** One transaction. The table is `inet`, so that no link-local IPv6 address is a way around it. */
function scriptOf(records: Records, instance: Instance, members: readonly Instance[]): string {
  const own = records
    .all("firewall")
    .filter((one) => one.spec.network === instance.spec.network && covers(one, instance));
  const chain = [
    "type filter hook input priority filter; policy drop;",
    'iifname "lo" accept',
    "ct state established,related accept",
    ...own.flatMap((firewall) => rulesOf(firewall, members)),
  ];
  const table = `table ${TABLE}`;
  return [table, `delete ${table}`, `${table} {`, "chain input {", ...chain, "}", "}", ""].join("\n");
}

const rulesFile = (records: Records, name: string): string => path.join(records.folder, "instances", name, "rules");

/** The script, and then what the kernel has. While both stay the same, nobody has changed anything. */
async function snapshot(records: Records, instance: Instance, members: readonly Instance[]): Promise<string> {
  const listed = await exec([...inside(records, instance.address.name), "nft", "list", "table", ...TABLE.split(" ")]);
  return scriptOf(records, instance, members) + listed.stdout;
}

/** The running instances of a network whose rules are not what its firewalls say. */
async function outOfStep(records: Records, members: readonly Instance[], among = members): Promise<Instance[]> {
  const found: Instance[] = [];
  for (const member of among.filter(({ address }) => fs.existsSync(namespaceFile(records, address.name)))) {
    const loaded = readIfThere(rulesFile(records, member.address.name))?.toString();
    if (loaded !== (await snapshot(records, member, members))) found.push(member);
  }
  return found;
}

/** With `changed`, only the instances whose script has changed are looked at. */
export async function enforce(records: Records, network: string, scope: "all" | "changed"): Promise<void> {
  const members = membersOf(records, network);
  const hasChanged = (member: Instance): boolean =>
    !readIfThere(rulesFile(records, member.address.name))
      ?.toString()
      .startsWith(scriptOf(records, member, members));
  for (const member of await outOfStep(records, members, scope === "all" ? members : members.filter(hasChanged))) {
    const { name } = member.address;
    await run([...inside(records, name), "nft", "-f", "-"], scriptOf(records, member, members));
    replaceFile(rulesFile(records, name), await snapshot(records, member, members));
  }
}

export const firewalls = (records: Records): Backend<"firewall"> => ({
  replaces: ["network"],
  admit: (kept) => requireNetwork(records, kept.spec.network) && kept,
  realise: ({ spec }) => enforce(records, spec.network, "all"),
  async observe(kept) {
    const members = membersOf(records, kept.spec.network);
    const covered = members.filter((member) => covers(kept, member));
    const drift = (await outOfStep(records, members, covered)).map(({ address }) => `(other rules on ${address.name})`);
    return { spec: { ...kept.spec, rules: [...kept.spec.rules, ...drift] } };
  },
  // The rules go first, so that a deletion that is cut off leaves a record to try again with.
  async dismantle(kept) {
    records.put("firewall", { ...kept, spec: { ...kept.spec, rules: [] } });
    await enforce(records, kept.spec.network, "changed");
  },
});
