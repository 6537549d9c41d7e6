import { expect, it, onTestFinished } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { storePlaceIn } from "../../test/support/stores.ts";
import { openStore } from "../store/open.ts";
import type { Store } from "../store/store.ts";
import { Locks } from "./locks.ts";

async function open(): Promise<Store> {
  const root = scratch();
  const store = await openStore(await storePlaceIn(root));
  onTestFinished(store.close);
  return store;
}

const take = (locks: Locks, name: string, run: string, path = "/a"): Promise<void> =>
  locks.take({ name, run, path }, () => {});

it("is given in the order it was asked for, across a restart too", async () => {
  const store = await open();
  const before = new Locks(store);
  await take(before, "web", "1");
  for (const run of ["2", "gone", "3"]) void take(before, "web", run);
  const after = new Locks(store);
  await after.load(new Set(["1", "2", "3"]));
  const [third, second] = [take(after, "web", "3"), take(after, "web", "2")];
  expect(after.stateOf("3")).toEqual({ holds: [], waits: [{ name: "web", behind: ["1", "2"] }] });
  await after.releaseAll("1");
  await second;
  expect(after.stateOf("3").holds).toEqual([]);
  await after.release({ name: "web", run: "2", path: "/a" });
  await third;
});

it("passes to the scopes inside its holder, which take turns ahead of other runs", async () => {
  const locks = new Locks(await open());
  await take(locks, "web", "1");
  const other = take(locks, "web", "2");
  await take(locks, "web", "1", "/a/left");
  const right = take(locks, "web", "1", "/a/right");
  await locks.load();
  expect(locks.stateOf("1").waits).toEqual([{ name: "web", behind: ["1"] }]);
  await locks.release({ name: "web", run: "1", path: "/a/left" });
  await right;
  await Promise.all([expect(other).rejects.toThrow("Cancelled while it waited"), locks.giveUp("2")]);
});

it("refuses a wait that could never end", async () => {
  const locks = new Locks(await open());
  await Promise.all([take(locks, "web", "1"), take(locks, "db", "2")]);
  const first = take(locks, "db", "1", "/a/inner");
  await expect(take(locks, "web", "2", "/a/inner")).rejects.toThrow(/'web' would never end: run 1 has it.*'db'/);
  await locks.releaseAll("2");
  await first;
});
