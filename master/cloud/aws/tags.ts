// EC2 knows things by id. Their name is the tag `Name`, and what else we must remember is in tags `saltern:*`.
import type { ResourceType, Tag, TagSpecification } from "@aws-sdk/client-ec2";
import { CloudError, type Found, type Labels } from "../provider.ts";
import { without } from "../remote/common.ts";
import type { Aws } from "./api.ts";

export interface Tagged {
  readonly Tags?: Tag[];
}

/** The words that firewalls choose an instance by, and on a firewall the words that it chooses. */
export const WORDS_TAG = "saltern:tags";

const isLabel = (key: string): boolean => !/^(Name$|aws:|saltern:)/.test(key);
const toTags = (tags: Labels): Tag[] => Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

export const tagOf = (thing: Tagged | undefined, key: string): string | undefined =>
  thing?.Tags?.find((tag) => tag.Key === key)?.Value;

export const wordsOf = (thing: Tagged): string[] => tagOf(thing, WORDS_TAG)?.split(" ").filter(Boolean) ?? [];

export function joinWords(words: readonly string[] = []): string {
  const spaced = words.find((word) => word.includes(" "));
  if (spaced) throw new CloudError(`The tag '${spaced}' must be one word.`);
  return words.join(" ");
}

export const labelsOf = ({ Tags = [] }: Tagged): Labels =>
  Object.fromEntries(Tags.flatMap(({ Key = "", Value = "" }) => (isLabel(Key) ? [[Key, Value]] : [])));

export const tagging = (ResourceType: ResourceType, Name: string, tags: Labels): TagSpecification[] => [
  { ResourceType, Tags: toTags({ ...tags, Name }) },
];

export const setTags = (api: Aws, id: string, tags: Labels): Promise<void> =>
  api.change(() => api.ec2.createTags({ Resources: [id], Tags: toTags(tags) }));

export async function relabel(
  api: Aws,
  { id, labels: old }: Pick<Found, "id" | "labels">,
  labels: Labels,
): Promise<void> {
  const reserved = Object.keys(labels).find((key) => !isLabel(key));
  if (reserved) throw new CloudError(`The tag '${reserved}' is reserved, and cannot be a label.`);
  if (Object.keys(labels).length) await setTags(api, id, labels);
  const Tags = without(Object.keys(old), Object.keys(labels)).map((Key) => ({ Key }));
  if (Tags.length) await api.change(() => api.ec2.deleteTags({ Resources: [id], Tags }));
}

/** A filter's value is a pattern. */
export const literal = (name: string): string => name.replace(/[*?\\]/g, "\\$&");

/** EC2 lets many things bear one name. Choosing among them could change or delete the wrong one. */
export function theOnly<T>(what: string, all: readonly T[], idOf: (one: T) => string | undefined): T | undefined {
  if (all.length < 2) return all[0];
  throw new CloudError(`${what} is the name of ${all.map(idOf).join(" and ")}. Rename all but one.`);
}
