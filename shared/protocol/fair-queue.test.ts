import { expect, test } from "vitest";
import { FairQueue } from "./fair-queue.ts";

/** Each waiter is written as its lane, a letter for each level, and a number. */
async function orderOf(waiters: string[], givesUp: string[] = []): Promise<string[]> {
  const [queue, leave, order] = [new FairQueue(), new AbortController(), [] as string[]];
  const all = waiters.map((one) =>
    queue.wait([...one.slice(0, -1)], givesUp.includes(one) ? leave.signal : undefined).then(() => order.push(one)),
  );
  leave.abort();
  expect(queue.size).toBe(waiters.length - givesUp.length);
  while (queue.admit());
  const outcomes = await Promise.allSettled(all);
  expect(waiters.filter((_, i) => outcomes[i]?.status === "rejected")).toEqual(givesUp);
  expect(queue.size).toBe(0);
  return order;
}

test("lanes take turns at each level, and one lane keeps its order", async () => {
  const order = await orderOf(["ax1", "ax2", "ax3", "ay1", "az1", "b1", "b2", "1"]);
  expect(order).toEqual(["ax1", "b1", "1", "ay1", "b2", "az1", "ax2", "ax3"]);
});

test("a waiter that gives up leaves, and its empty lane takes no turn", async () => {
  expect(await orderOf(["ax1", "bx1", "bx2", "c1"], ["ax1", "bx1"])).toEqual(["bx2", "c1"]);
});
