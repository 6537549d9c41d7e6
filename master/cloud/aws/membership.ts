// A firewall chooses its instances by tag, but EC2 wants each instance to list its security groups. This keeps the
// lists of our instances in step with the tags. Groups that we did not make stay where they are.
import type { Instance, SecurityGroup } from "@aws-sdk/client-ec2";
import { isLabelled, without } from "../remote/common.ts";
import type { Aws } from "./api.ts";
import { groups, machines } from "./describe.ts";
import { joinWords, labelsOf, literal, tagging, tagOf, WORDS_TAG, wordsOf } from "./tags.ts";

/** Marks a group with no rules. One holds all our instances, and one each tag that a firewall has as a source. */
const HELPER_TAG = "saltern:helper";

export const isHelperGroup = (group: SecurityGroup): boolean => tagOf(group, HELPER_TAG) !== undefined;
const isSteered = (group: SecurityGroup): boolean => tagOf(group, WORDS_TAG) !== undefined;

function covers(group: SecurityGroup, words: readonly string[]): boolean {
  const targets = wordsOf(group);
  return isSteered(group) && (!targets.length || targets.some((word) => words.includes(word)));
}

export const groupsFor = (all: readonly SecurityGroup[], words: readonly string[]): string[] =>
  all.filter((group) => covers(group, words)).map(({ GroupId = "" }) => GroupId);

/** The id of the group for a tag. The one for no tag stands in for the VPC's default group, which lets its members in. */
export function helperGroup(api: Aws, VpcId: string, word?: string): Promise<string> {
  const GroupName = word ? `saltern-tag-${word}` : "saltern-instances";
  const tags = { [HELPER_TAG]: "true", [WORDS_TAG]: joinWords(word ? [word] : []) };
  const request = { VpcId, GroupName, Description: "Kept by Saltern. It has no rules." };
  const TagSpecifications = tagging("security-group", GroupName, tags);
  return api.once(
    async () => (await groups(api, { "vpc-id": VpcId, "group-name": literal(GroupName) }))[0]?.GroupId,
    async () => (await api.ec2.createSecurityGroup({ ...request, TagSpecifications })).GroupId,
  );
}

const groupIdsOf = ({ SecurityGroups = [] }: Instance): string[] => SecurityGroups.map(({ GroupId = "" }) => GroupId);

const ourMachines = async (api: Aws, vpc: string, instance?: string): Promise<Instance[]> =>
  (await machines(api, { "vpc-id": vpc, "instance-id": instance })).filter(
    (one) => isLabelled({ labels: labelsOf(one) }) && one.State?.Name !== "shutting-down",
  );

/** Whether the group is on exactly those of our instances that its tags choose. */
export async function isInPlace(api: Aws, group: SecurityGroup): Promise<boolean> {
  if (!isSteered(group)) return !isLabelled({ labels: labelsOf(group) });
  const all = await ourMachines(api, group.VpcId ?? "");
  return all.every((one) => groupIdsOf(one).includes(group.GroupId ?? "") === covers(group, wordsOf(one)));
}

interface Scope {
  /** The one instance to look at. */
  readonly instance?: string;
  /** A group that was just written, which EC2 may still list as it was. */
  readonly fresh?: SecurityGroup;
  /** A group to take off all. */
  readonly leaving?: string;
}

async function assign(api: Aws, vpc: string, { instance, fresh, leaving = "" }: Scope): Promise<void> {
  const listed = await groups(api, { "vpc-id": vpc });
  const all = fresh ? [...listed.filter((group) => group.GroupId !== fresh.GroupId), fresh] : listed;
  const steered = all.filter(isSteered).map(({ GroupId = "" }) => GroupId);
  for (const one of await ourMachines(api, vpc, instance)) {
    const has = groupIdsOf(one);
    const Groups = without([...without(has, steered), ...groupsFor(all, wordsOf(one))], [leaving]);
    if (Groups.length === has.length && !without(Groups, has).length) continue;
    await api.change(() => api.ec2.modifyInstanceAttribute({ InstanceId: one.InstanceId, Groups }));
  }
}

/** An instance's list is written whole, so the writers of one network take turns. */
const turns = new Map<string, Promise<unknown>>();

export function assignGroups(api: Aws, vpc: string, scope: Scope): Promise<void> {
  const mine = (turns.get(vpc) ?? Promise.resolve()).then(() => assign(api, vpc, scope));
  turns.set(
    vpc,
    mine.catch(() => undefined),
  );
  return mine;
}
