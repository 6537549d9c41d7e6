// Stores on their way between the engines.
import fs from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { readBackup } from "../../master/backup/file.ts";
import { startApi } from "../support/api.ts";
import { startFleet } from "../support/fleet.ts";
import { claimPort } from "../support/ports.ts";
import { Site } from "../support/site.ts";
import { databaseOf, queryAt } from "../support/stores.ts";
import { DATA, FOR_EVER, KEYS, type Sample, samples } from "./sample.ts";
import { expectWhole } from "./whole.ts";

/** A master's folders, with no master running. */
function siteOf(files: Sample["files"] = {}, options = {}): Site {
  const site = new Site({ files });
  onTestFinished(() => site.close());
  site.configure("etc/master", { id: "boss", root_dir: "@ROOT@/run", ...options });
  return site;
}

/** By table, in an order that no engine chose. */
async function rowsOf(file: string): Promise<Record<string, Record<string, unknown>[]>> {
  const tables: Record<string, Record<string, unknown>[]> = {};
  for await (const { table, columns, rows } of readBackup(file).pages()) {
    const named = rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at]])));
    const key = (row: object): string => JSON.stringify(Object.values(row).slice(0, 2));
    tables[table] = [...(tables[table] ?? []), ...named].sort((a, b) => key(a).localeCompare(key(b)));
  }
  return tables;
}

describe.each(samples())("$name", (sample) => {
  test("moves to PostgreSQL whole, once, and its file stays as it was", async () => {
    const site = siteOf(sample.files);
    const store = await databaseOf(site.root);
    const said = await site.ok(`master store migrate ${store}`);
    expect(said).toMatch(/every table's count agrees.*set the master's option 'store'/s);
    expect(said).not.toContain(new URL(store).password);
    const file = `${DATA}/store.db`;
    expect(fs.readFileSync(site.path(file)).equals(sample.files[file] ?? Buffer.alloc(0))).toBe(true);
    expect((await site.sh(`master store migrate ${store}`)).stderr).toContain("holds a store that is in use");

    const key = `${KEYS}/store.key`;
    const fleet = await startApi({ files: { [key]: site.read(key) }, masterOptions: { ...FOR_EVER, store } });
    await expectWhole(fleet, sample);
  });

  test("is backed up in its own format, and restored into PostgreSQL and back", async () => {
    const [first, second, third] = [siteOf(sample.files), siteOf(), siteOf()];
    const store = await databaseOf(second.root);
    second.configure("etc/master.d/store.conf", { store });
    await queryAt(store, "create table salt_returns as select 'a returner''s' as whose");
    const [one, two, three] = [first.path("b"), second.path("b"), third.path("b")];
    await first.ok(`master backup ${one}`);
    await second.ok(`master restore ${one} && master restore -y ${one} && master backup ${two}`);
    await third.ok(`master restore ${two} && master backup ${three}`);

    const [before, between, after] = [await rowsOf(one), await rowsOf(two), await rowsOf(three)];
    expect(`store-${readBackup(one).version}`).toBe(sample.name);
    expect(after).toEqual(between);
    const { store_version, runs, run_journal, run_locks, dispatches, reactor, ...untouched } = before;
    expect(after).toMatchObject(untouched);
    expect(after.runs?.map(({ status }) => status)).toEqual(["succeeded", "failed", "failed"]);
    expect(await queryAt(store, "select * from salt_returns")).toHaveLength(1);
  });
});

test("a store is not moved under a running master, nor replaced under another", async () => {
  const [onSqlite, member] = [await startFleet({ masterOptions: { store: "sqlite" } }), await startFleet()];
  const store = await databaseOf(member.root);
  expect((await onSqlite.sh(`master store migrate ${store}`)).stderr).toContain("Stop it first");
  expect(await onSqlite.sh("master store migrate")).toMatchObject({ status: 2 });

  const other = siteOf({}, { id: "other", store });
  await member.ok(`master backup ${other.path("b")}`);
  expect((await other.sh("master restore -y b")).stderr).toMatch(/Other masters are running on \S+: boss\./);
  await member.stop("master");
  await other.ok("master restore -y b");
});

test("a master does not leave its SQLite store behind for an empty database", async () => {
  const site = siteOf(samples()[0]?.files, { interface: "127.0.0.1", ret_port: await claimPort() });
  site.configure("etc/master.d/store.conf", { store: await databaseOf(site.root) });
  expect(await site.sh("master serve")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/has no store yet.*master store migrate/),
  });
  expect(await site.ok("master store migrate")).toContain("count agrees");
});
