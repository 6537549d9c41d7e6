// Three masters with their default timings lose one, or their database, in the middle of a rollout behind HAProxy.
// Usage, after a build: npm run failover -- [kill] [pause] [cut] [outage]
import { messageOf } from "../../shared/errors.ts";
import { ClusterSite } from "../support/cluster-site.ts";
import { FAULTS, NODES, prepareRollout, rollThrough } from "../support/failover.ts";

const TAKEOVER_SECONDS = 30;

export async function main(args: string[]): Promise<void> {
  const names = (args.length ? args : Object.keys(FAULTS)) as (keyof typeof FAULTS)[];
  const site = new ClusterSite({ fsync: true });
  try {
    const unknown = names.find((name) => !Object.hasOwn(FAULTS, name));
    if (unknown) throw new Error(`'${unknown}' is not one of ${Object.keys(FAULTS).join(", ")}.`);
    const url = await prepareRollout(await site.up());
    for (const name of new Set(names)) {
      console.log(`${name}: ${FAULTS[name].summary}`);
      const { takeoverSeconds = 0, status, output, sent, lost, applied, releases } = await rollThrough(site, url, name);
      if (takeoverSeconds) console.log(`  taken over in ${takeoverSeconds.toFixed(1)} s`);
      console.log(
        `  ${sent} requests, ${lost} lost; upgrades began on ${applied.join(", ")}; the run exited ${status}`,
      );
      const isOnce = applied.join() === NODES.join() && releases.every((release) => release === name);
      if (status !== 0 || lost || !isOnce || takeoverSeconds > TAKEOVER_SECONDS)
        throw new Error(`It fell short.\n${output}`);
    }
  } catch (error) {
    console.error(`${messageOf(error)}\n${site.logs()}`);
    process.exitCode = 1;
  } finally {
    await site.down();
  }
}
