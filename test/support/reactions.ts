import type { FleetSite } from "./fleet-site.ts";
import { until } from "./scratch.ts";

/** Waits until there are so many reactions to a glob of tags and all have ended, and gives them, oldest first. */
export function endedReactions(fleet: FleetSite, tag: string, count: number, limitMs?: number) {
  const probe = async () => {
    const all = JSON.parse(await fleet.ok(`master reactions list '${tag}' -n 1000 --out=json`));
    return all.length >= count && all.every(({ ended }) => ended) && all;
  };
  return until(`${count} reactions to ${tag}`, probe, limitMs);
}

export const storedEvents = async (fleet: FleetSite, tag: string) =>
  (await fleet.ok(`master events '${tag}' --no-follow`))
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
