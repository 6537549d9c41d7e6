import fs from "node:fs";
import { expect, test } from "vitest";
import { ownFolder } from "../../shared/config/config.ts";
import { type TestMaster, testMaster } from "../../test/support/master.ts";
import { scratch } from "../../test/support/scratch.ts";
import { ScriptedMinion } from "../../test/support/scripted-minion.ts";
import { Secrets } from "../access/secrets.ts";
import { storePlace } from "../daemon/claim-store.ts";
import { backUp } from "./backup.ts";
import { readBackup } from "./file.ts";
import { restore } from "./restore.ts";
import { withSnapshot } from "./snapshot.ts";

const placeOf = ({ master }: TestMaster) => storePlace(master.config);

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

test("an API token that was revoked since is named, even if a new one has its name", async () => {
  const running = await testMaster();
  const secrets = new Secrets(running.master.store);
  const issue = (name: string) =>
    secrets.issue("token", { name, eauth: "token", groups: [], origin: "root" }, 60, name);
  const [, leaked] = await issue("ci");
  await issue("kept");
  const file = await backupOf(running);
  await secrets.remove("token", leaked.hash);
  await issue("ci");
  await running.stop();
  expect((await restore(running.master.config, readBackup(file))).tokensBack).toEqual(["ci"]);
});
