import fs from "node:fs";
import { expect, test } from "vitest";
import { ownFolder } from "../../shared/config/config.ts";
import { type TestMaster, testMaster } from "../../test/support/master.ts";
import { scratch } from "../../test/support/scratch.ts";
import { ScriptedMinion } from "../../test/support/scripted-minion.ts";
import { storePlace } from "../daemon/claim-store.ts";
import { backUp } from "./backup.ts";
import type { Contents, Page } from "./contents.ts";
import { readBackup, writeBackup } from "./file.ts";
import { restore } from "./restore.ts";
import { withSnapshot } from "./snapshot.ts";

const placeOf = ({ master }: TestMaster) => storePlace(master.config);
const NO_ROWS: Contents = { version: 1, counts: {}, async *pages() {} };

async function rowsIn(contents: Contents | undefined, table: string): Promise<Page["rows"]> {
  const rows: Page["rows"][] = [];
  for await (const page of contents?.pages() ?? []) if (page.table === table) rows.push(page.rows);
  return rows.flat();
}

async function backupOf(running: TestMaster): Promise<string> {
  const file = `${scratch()}/backup`;
  await backUp(placeOf(running), file);
  return file;
}

test("a snapshot stays as it was while the master goes on writing, and comes in small pages", async () => {
  const running = await testMaster();
  const { bus } = running.master;
  await Promise.all(Array.from({ length: 700 }, (_, n) => bus.fire("before", { pad: "x".repeat(n < 20 ? 4e5 : 1) })));
  await withSnapshot(placeOf(running), async (snapshot) => {
    await bus.fire("after", {});
    const sequences: unknown[] = [];
    for await (const { table, rows } of snapshot?.pages() ?? []) {
      await bus.fire("meanwhile", {});
      if (table === "events") sequences.push(...rows.map(([sequence]) => sequence));
      expect(
        rows.filter((row) => row.some((cell) => cell instanceof Uint8Array && cell.length > 4e5)).length,
      ).toBeLessThan(4);
    }
    expect([new Set(sequences).size, sequences.length, snapshot?.counts.events]).toEqual([700, 700, 700]);
  });
});

test("a file that is cut anywhere, has any byte changed, or is newer, is refused", async () => {
  const file = `${scratch()}/backup`;
  async function* pages(): AsyncIterable<Page> {
    yield { table: "mine", columns: ["name", "entry"], rows: [["naïve", Buffer.from([0, 255])]] };
  }
  await writeBackup(file, { ...NO_ROWS, pages }, {});
  expect(await rowsIn(readBackup(file), "mine")).toEqual([["naïve", Buffer.from([0, 255])]]);
  const whole = fs.readFileSync(file);
  for (let at = 0; at < whole.length; at++) {
    for (const bytes of [whole.subarray(0, at), whole.map((byte, place) => (place === at ? byte ^ 1 : byte))]) {
      fs.writeFileSync(file, bytes);
      expect(() => readBackup(file)).toThrow(/cut short or damaged|not a file that 'master backup' made/);
    }
  }
  await writeBackup(file, { ...NO_ROWS, version: 999 }, {});
  expect(() => readBackup(file)).toThrow(/newer release .* format 999/);
});

test("only a backup is written over, and only by a whole one", async () => {
  const root = scratch({ notes: "mine" });
  await expect(writeBackup(`${root}/notes`, NO_ROWS, {})).rejects.toThrow("is not a backup");
  await expect(writeBackup(root, NO_ROWS, {})).rejects.toThrow("is not a backup");
  await expect(writeBackup(`${root}/no/such`, NO_ROWS, {})).rejects.toThrow("no/such: It could not be written");
  await writeBackup(`${root}/backup`, NO_ROWS, { store: "first" });
  const pages = (): never => {
    throw new Error("The store went away.");
  };
  await expect(writeBackup(`${root}/backup`, { ...NO_ROWS, pages }, {})).rejects.toThrow("went away");
  expect([fs.readdirSync(root), readBackup(`${root}/backup`).keys]).toEqual([["backup", "notes"], { store: "first" }]);
});

test("a store is not backed up without the key that opens it", async () => {
  const running = await testMaster();
  fs.rmSync(`${ownFolder(running.master.config, "keys")}/store.key`);
  await expect(backupOf(running)).rejects.toThrow("This key is missing");
});

test("a job that was open is lost and not sent again, and keys that changed since are named", async () => {
  const first = await testMaster({ auto_accept: true });
  const web1 = await new ScriptedMinion("web1").join(first.port);
  await new ScriptedMinion("gone").join(first.port);
  const call = { function: "cmd.run", args: ["deploy"], kwargs: new Map() };
  const request = { call, target: { expression: "web1", type: "glob" }, user: "root", patient: true };
  const { jid } = await first.master.jobs.publish(request);
  const file = await backupOf(first);
  await web1.received(jid);
  await web1.answer(jid, "done");
  await first.master.keys.delete((await first.master.keys.list()).filter(({ id }) => id === "gone"));
  await new ScriptedMinion("later").join(first.port);
  await first.stop();

  expect(await restore(first.master.config, readBackup(file))).toMatchObject({
    unfinished: { jobs: 1 },
    acceptedAgain: ["gone"],
    noLongerAccepted: ["later"],
  });
  const second = await first.restart();
  await web1.join(second.port);
  await web1.received((await second.master.jobs.publish(request)).jid);
  expect(web1.jobs.filter((job) => job.jid === jid)).toHaveLength(1);
  expect((await second.master.jobs.find(jid))?.replies).toMatchObject([{ status: "lost" }]);
});

test("a restore that fails half-way leaves the store and its keys as they were", async () => {
  const [source, target] = [await testMaster(), await testMaster()];
  await source.master.bus.fire("theirs", {});
  await target.master.bus.fire("ours", {});
  const backup = readBackup(await backupOf(source));
  await target.stop();
  const short = { ...backup, counts: { ...backup.counts, events: 2 } };
  await expect(restore(target.master.config, short)).rejects.toThrow("The table events got 1 rows of 2.");
  expect(await (await target.restart()).events("*")).toMatchObject([{ tag: "ours" }]);
});

test("a newer release's store is neither backed up nor replaced", async () => {
  const running = await testMaster();
  const backup = readBackup(await backupOf(running));
  await running.master.store.write((db) => db.updateTable("store_version").set({ version: 999 }).execute());
  await running.stop();
  await expect(restore(running.master.config, backup)).rejects.toThrow("newer release");
  await expect(backupOf(running)).rejects.toThrow("newer release");
});
