import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { CommitQueue } from "./queue.ts";
import { openSqlite } from "./sqlite.ts";

/** A queue on SQLite whose timers stand still. `log` has each sync, and each write as it is reported done. */
function watched() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const [engine, log] = [openSqlite(scratch()), [] as string[]];
  const sync = vi.fn(() => {
    engine.sync?.();
    log.push("sync");
  });
  const begin = (isSynced: boolean): Promise<void> => {
    if (isSynced) log.push("sync");
    return engine.begin(isSynced);
  };
  const queue = new CommitQueue({ ...engine, begin, sync });
  onTestFinished(() => queue.close().finally(vi.useRealTimers));
  async function write(name: string, kind: "write" | "synced write"): Promise<void> {
    await queue.add(kind, (db) => db.schema.createTable(name).addColumn("id", "integer").execute());
    log.push(name);
  }
  return { log, sync, write, result: queue.unhurried(() => write("result", "synced write")) };
}

test("an unhurried write is synced by itself if nothing follows", async () => {
  const { log, result } = watched();
  vi.runAllTimers();
  await result;
  expect(log).toEqual(["sync", "result"]);
});

test("one that is swept along shares the next sync, and is not done before it", async () => {
  const { log, write, result } = watched();
  await write("journal", "write");
  await Promise.all([write("job", "synced write"), result]);
  expect(log).toEqual(["journal", "sync", "result", "job"]);
});

test("it gets a sync of its own if no other comes", async () => {
  const { log, write, result } = watched();
  await write("journal", "write");
  vi.runAllTimers();
  await result;
  expect(log).toEqual(["journal", "sync", "result"]);
});

test("a sync that fails fails all that waited for it", async () => {
  const { sync, write, result } = watched();
  await write("journal", "write");
  sync.mockImplementationOnce(() => {
    throw new Error("EIO");
  });
  const outcomes = await Promise.allSettled([result, write("job", "synced write")]);
  expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
});
