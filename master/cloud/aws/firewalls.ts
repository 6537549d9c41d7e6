// A firewall is a security group with one permission for each pair of a rule and a source.
import type { IpPermission, SecurityGroup } from "@aws-sdk/client-ec2";
import { CloudError, type Found, OWNER_LABEL, type Resources, type Specs } from "../provider.ts";
import { insistOurs, waitFor } from "../remote/common.ts";
import { formatRule, parseRule } from "../rules.ts";
import { type Aws, NOT_FOUND } from "./api.ts";
import { comparableNetwork, groups, networkName, vpcIdOf } from "./describe.ts";
import { assignGroups, helperGroup, isHelperGroup, isInPlace } from "./membership.ts";
import { joinWords, labelsOf, literal, relabel, setTags, tagging, tagOf, theOnly, WORDS_TAG, wordsOf } from "./tags.ts";

/** A source is a range, or the id of a group or a prefix list. */
interface Grant {
  readonly rule: string;
  readonly source: string;
}

const NUMBERS: Readonly<Record<string, string>> = { all: "-1", esp: "50", ah: "51", sctp: "132" };
const isRange = (source: string): boolean => source.includes("/");
const unique = (all: readonly string[]): string[] => [...new Set(all)];

function ruleOf({ IpProtocol = "", FromPort = -1, ToPort = -1 }: IpPermission): string {
  const protocol = Object.keys(NUMBERS).find((name) => NUMBERS[name] === IpProtocol) ?? IpProtocol;
  if (FromPort < 0) return formatRule({ protocol });
  return protocol === "icmp" ? `icmp type ${FromPort}` : formatRule({ protocol, ports: [FromPort, ToPort] });
}

function grantsOf({ IpPermissions = [] }: SecurityGroup): (Grant & { permission: IpPermission })[] {
  return IpPermissions.flatMap((whole) => {
    const sources = [
      ...(whole.IpRanges ?? []).map((one) => one.CidrIp),
      ...(whole.Ipv6Ranges ?? []).map((one) => one.CidrIpv6),
      ...(whole.UserIdGroupPairs ?? []).map((one) => one.GroupId),
      ...(whole.PrefixListIds ?? []).map((one) => one.PrefixListId),
    ];
    const ports = { IpProtocol: whole.IpProtocol, FromPort: whole.FromPort, ToPort: whole.ToPort };
    return sources.map((source = "") => ({ rule: ruleOf(whole), source, permission: { ...ports, ...from(source) } }));
  });
}

function from(source: string): IpPermission {
  if (source.includes(":")) return { Ipv6Ranges: [{ CidrIpv6: source }] };
  if (isRange(source)) return { IpRanges: [{ CidrIp: source }] };
  if (source.startsWith("pl-")) return { PrefixListIds: [{ PrefixListId: source }] };
  return { UserIdGroupPairs: [{ GroupId: source }] };
}

function permissionOf({ rule, source }: Grant): IpPermission {
  const { protocol, ports } = parseRule(rule);
  const [FromPort, ToPort] = !ports || protocol in NUMBERS ? [-1, -1] : ports;
  return { IpProtocol: NUMBERS[protocol] ?? protocol, FromPort, ToPort, ...from(source) };
}

async function foundOf(api: Aws, group: SecurityGroup): Promise<Found<"firewall">> {
  const grants = grantsOf(group);
  const sources = unique(grants.map((grant) => grant.source));
  const others = sources.filter((source) => !isRange(source));
  const helpers = others.length ? (await groups(api, { "vpc-id": group.VpcId })).filter(isHelperGroup) : [];
  const wordFor = (id: string): string => wordsOf(helpers.find((one) => one.GroupId === id) ?? {})[0] ?? id;
  // A rule that only some of the sources have must not compare equal to one that all have.
  const rules = unique(grants.map((grant) => grant.rule)).map((rule) => {
    const has = unique(grants.filter((grant) => grant.rule === rule).map((grant) => grant.source));
    return has.length === sources.length ? rule : `${rule} from ${has.map(wordFor).join(", ")}`;
  });
  return {
    ...{ id: group.GroupId ?? "", address: { name: group.GroupName ?? "" }, labels: labelsOf(group), outputs: {} },
    spec: {
      ...{ network: await networkName(api, group.VpcId), rules, target_tags: wordsOf(group) },
      ...{ source_ranges: sources.filter(isRange), source_tags: others.map(wordFor) },
    },
    unfinished: !(await isInPlace(api, group)),
  };
}

async function enforce(api: Aws, group: SecurityGroup, spec: Specs["firewall"]): Promise<Found<"firewall">> {
  const { GroupId = "", VpcId = "" } = group;
  const sources = [...spec.source_ranges];
  for (const word of spec.source_tags) sources.push(await helperGroup(api, VpcId, word));
  const [has, wanted] = [grantsOf(group), spec.rules.flatMap((rule) => sources.map((source) => ({ rule, source })))];
  const lacks = (all: readonly Grant[], one: Grant): boolean =>
    !all.some(({ rule, source }) => rule === one.rule && source === one.source);
  const missing = wanted.filter((one) => lacks(has, one)).map(permissionOf);
  const surplus = has.filter((one) => lacks(wanted, one)).map((one) => one.permission);
  // The new ones come first, so that traffic which both allow is never cut.
  if (missing.length) {
    const leniency = { passing: NOT_FOUND, harmless: /^InvalidPermission.Duplicate$/ };
    await api.change(() => api.ec2.authorizeSecurityGroupIngress({ GroupId, IpPermissions: missing }), leniency);
  }
  if (surplus.length) {
    await api.change(() => api.ec2.revokeSecurityGroupIngress({ GroupId, IpPermissions: surplus }), {
      harmless: NOT_FOUND,
    });
  }
  const words = joinWords(spec.target_tags);
  const targets = tagOf(group, WORDS_TAG) ?? (OWNER_LABEL in labelsOf(group) ? undefined : "");
  if (targets !== words) await setTags(api, GroupId, { [WORDS_TAG]: words });
  const fresh = await waitFor(`the firewall ${group.GroupName}`, async () => {
    const [now] = await groups(api, { "group-id": GroupId });
    return now && joinWords(wordsOf(now)) === words && now;
  });
  await assignGroups(api, VpcId, { fresh });
  return foundOf(api, fresh);
}

export function firewalls(api: Aws): Resources<"firewall"> {
  const named = async (name: string): Promise<SecurityGroup | undefined> =>
    theOnly(`'${name}'`, await groups(api, { "group-name": literal(name) }), (group) => group.GroupId);
  const byId = async (id: string): Promise<SecurityGroup | undefined> => (await groups(api, { "group-id": id }))[0];

  return {
    replaces: ["network"],
    async normalise(wanted) {
      if (wanted.rules.some((rule) => rule.startsWith("sctp:") && rule !== formatRule({ protocol: "sctp" }))) {
        throw new CloudError("AWS cannot limit SCTP to some ports. Write 'sctp'.");
      }
      return { ...wanted, network: await comparableNetwork(api, wanted.network) };
    },
    async find({ name }) {
      const group = await named(name);
      return group && foundOf(api, group);
    },
    list: async () => Promise.all((await groups(api, { "tag-key": OWNER_LABEL })).map((one) => foundOf(api, one))),
    async create({ address: { name }, spec, labels }) {
      const request = { GroupName: name, VpcId: await vpcIdOf(api, spec.network), Description: "Kept by Saltern." };
      const TagSpecifications = tagging("security-group", name, {
        ...labels,
        [WORDS_TAG]: joinWords(spec.target_tags),
      });
      const id = await api.once(
        async () => (await named(name))?.GroupId,
        async () => (await api.ec2.createSecurityGroup({ ...request, TagSpecifications })).GroupId,
      );
      const group = await waitFor(`the firewall ${name}`, () => byId(id));
      insistOurs(`The firewall '${name}'`, labelsOf(group), labels);
      return enforce(api, group, spec);
    },
    async update({ id, address }, wanted) {
      const group = await byId(id);
      if (!group) throw new CloudError(`The firewall '${address.name}' is gone.`);
      return enforce(api, group, wanted);
    },
    label: (found, labels) => relabel(api, found, labels),
    async delete({ id: GroupId }) {
      const group = await byId(GroupId);
      if (!group) return;
      // With no tag it chooses no instance, so that nobody puts it back on one meanwhile.
      await api.change(() => api.ec2.deleteTags({ Resources: [GroupId], Tags: [{ Key: WORDS_TAG }] }));
      await assignGroups(api, group.VpcId ?? "", { leaving: GroupId });
      const leniency = { passing: /^DependencyViolation$/, harmless: NOT_FOUND };
      await api.change(() => api.ec2.deleteSecurityGroup({ GroupId }), leniency);
    },
  };
}
