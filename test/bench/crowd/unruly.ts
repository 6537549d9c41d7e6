// Minions that flood or stop reading, and an event reader that stops, all at once.
import { setTimeout as sleep } from "node:timers/promises";
import { CHUNK_BYTES } from "../../../shared/protocol/messages.ts";
import { Crowd } from "./crowd.ts";
import { TREE } from "./tree.ts";
import { VICES } from "./vices.ts";
import { BYSTANDER, watch } from "./watch.ts";

/** Less than the three heartbeats after which a minion that does not read gives up its link. */
const LASTS_SECONDS = 12;

export async function unruly(count: number): Promise<boolean> {
  const files = { ...TREE, "salt/big": Buffer.alloc(CHUNK_BYTES) };
  const crowd = await Crowd.prepare(count, { files, minions: [BYSTANDER] });
  await crowd.arrive();
  console.log(`${count} minions, who share these out: ${Object.keys(VICES).join("; ")}. An event reader has stopped.`);
  return watch(crowd, async () => {
    crowd.site.begin("master events | sleep 600");
    await crowd.run("minion*", "crowd.misbehave", LASTS_SECONDS);
    await sleep(LASTS_SECONDS * 1000);
  });
}
