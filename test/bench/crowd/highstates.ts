// A highstate on every minion at once, each with its own pillar.
import { isDict } from "../../../shared/values/value.ts";
import { Crowd } from "./crowd.ts";
import { STATE_COUNT, TREE } from "./tree.ts";
import { BYSTANDER, watch } from "./watch.ts";

export async function highstates(count: number): Promise<boolean> {
  const crowd = await Crowd.prepare(count, { files: TREE, minions: [BYSTANDER] });
  await crowd.arrive();
  console.log(`${count} highstates of ${STATE_COUNT} states at once`);
  return watch(crowd, async () => {
    const replies = await crowd.run("minion*", "state.apply");
    const right = replies.filter(
      ({ minion, value }) => isDict(value) && [...value.keys()].every((key) => String(key).includes(`/${minion}/`)),
    );
    if (right.length !== count) throw new Error(`${right.length} of ${count} results show their own pillar.`);
  });
}
