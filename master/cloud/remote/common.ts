// What the providers that talk to a remote API have in common.
import { integer, mapOf, optional, text } from "../../../shared/functions/args.ts";
import { poll } from "../../../shared/host/poll.ts";
import { CloudError, type Labels, OWNER_LABEL } from "../provider.ts";

export const REMOTE_SETTINGS = {
  dns_zone: optional(text("The DNS zone of records that name none: its domain, or the provider's name or id for it.")),
  disk_size: optional(integer("The gigabytes of a new disk that names no size and no image."), 10),
  image_aliases: optional(mapOf(text(), "Further names for images. They win over the built-in ones.")),
};

const LONGEST_WAIT_SECONDS = 1200;
/** Quick work is seen soon, and slow work costs few requests. */
const PACES = [
  { seconds: 1, intervalSeconds: 0.2 },
  { seconds: LONGEST_WAIT_SECONDS, intervalSeconds: 2 },
];

/** Looks until it sees something. */
export async function waitFor<T>(what: string, look: () => Promise<T | undefined | false>): Promise<T> {
  for (const pace of PACES) {
    const seen = await poll(look, Boolean, pace);
    if (seen) return seen;
  }
  throw new CloudError(`Gave up waiting for ${what} after ${LONGEST_WAIT_SECONDS / 60} minutes. It may yet happen.`);
}

/** Every item of a list that comes in pages. */
export async function allPages<T>(
  page: (token: string | undefined) => Promise<[items: readonly T[] | undefined, next: string | null | undefined]>,
): Promise<T[]> {
  const all: T[] = [];
  let token: string | undefined;
  do {
    const [items = [], next] = await page(token);
    all.push(...items);
    token = next ?? undefined;
  } while (token);
  return all;
}

export const isLabelled = ({ labels }: { labels: Labels }): boolean => OWNER_LABEL in labels;

/** A creation may only take up what an earlier try of its own left. */
export function insistOurs(what: string, has: Labels, wanted: Labels): void {
  if (has[OWNER_LABEL] !== wanted[OWNER_LABEL]) throw new CloudError(`${what} exists already, and we did not make it.`);
}

export const without = <T>(all: readonly T[] = [], some: readonly T[] = []): T[] =>
  all.filter((one) => !some.includes(one));

export function insistGrowth(name: string, has: number | undefined, wanted: number | undefined): void {
  if (has === undefined || wanted === undefined || wanted >= has) return;
  throw new CloudError(`The disk '${name}' has ${has} GB and cannot shrink to ${wanted} GB.`);
}

const MARK = "saltern-labels:";

/** Labels as one word of plain ASCII, for a kind that has only a description or a TXT record to keep them in. */
export const encodeLabels = (labels: Labels): string => `${MARK}${new URLSearchParams(labels)}`;

export function decodeLabels(written: string | null | undefined): Labels {
  const word = written?.split(/\s+/).find((one) => one.startsWith(MARK)) ?? MARK;
  return Object.fromEntries(new URLSearchParams(word.slice(MARK.length)));
}

/** A description with these labels in place of its old ones. */
export const relabelled = (description: string | null | undefined, labels: Labels): string =>
  `${description?.replace(new RegExp(`${MARK}\\S*`), "") ?? ""} ${encodeLabels(labels)}`.trim();

/** A connection that broke, as against one that was never there. */
export const isBrokenConnection = (code: unknown): boolean =>
  ["ECONNRESET", "EPIPE", "ETIMEDOUT", "EAI_AGAIN", "TimeoutError", "AbortError"].includes(String(code));
