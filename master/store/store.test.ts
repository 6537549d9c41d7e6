import fs from "node:fs";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { toDict } from "../../shared/values/value.ts";
import { scratch } from "../../test/support/scratch.ts";
import { queryAt, storePlaceIn } from "../../test/support/stores.ts";
import { openStore, type StorePlace } from "./open.ts";
import { prepared } from "./prepared.ts";
import { gathered } from "./queue.ts";
import type { Database, Store } from "./store.ts";

const insert = (id: string) => (db: Database) => db.insertInto("minions").values({ id }).execute();
const ids = async (store: Store) =>
  (await store.read((db) => db.selectFrom("minions").select("id").orderBy("id").execute())).map(({ id }) => id);

/** Something that any write changes. PostgreSQL gives each version of a row, and of a table, its writer's number. */
async function imprint({ data, postgres }: StorePlace): Promise<unknown> {
  if (!postgres) return fs.readFileSync(`${data}/store.db`).toString("base64");
  const tables = "select relname, xmin from pg_class where relnamespace = 'public'::regnamespace order by 1";
  const rows = ["store_version", "masters", "minions"].map((table) => `select xmin, * from ${table}`);
  return Promise.all([tables, ...rows].map((sql) => queryAt(postgres.href, sql)));
}

test("a write that fails is undone whole, and leaves those that share its commit", async () => {
  const store = await openStore(await storePlaceIn(scratch()));
  onTestFinished(store.close);
  const writes = Promise.allSettled([
    store.write(insert("a")),
    store.write(async (db) => [await insert("b")(db), await insert("a")(db)]),
    store.write(insert("c"), { sync: false }),
  ]);
  expect(await ids(store)).toEqual(["a", "c"]);
  expect((await writes).map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
});

test("a gathered row does not join a commit that is under way", async () => {
  const store = await openStore(await storePlaceIn(scratch()));
  onTestFinished(store.close);
  const groups: string[][] = [];
  const add = gathered<string>(store, false, async (_, rows) => groups.push(rows));
  const [{ late }] = await Promise.all([store.read(async () => ({ late: add("late") })), add("a"), add("b")]);
  await late;
  expect(groups).toEqual([["a", "b"], ["late"]]);
});

test("a turn that brings very many rows commits them in parts, between its callbacks", async () => {
  const store = await openStore(await storePlaceIn(scratch()));
  onTestFinished(store.close);
  const groups: number[][] = [];
  const add = gathered<number>(store, false, async (_, rows) => groups.push(rows));
  const addThree = async (n: number) => {
    const first = store.unhurried(() => add(n));
    await Promise.resolve();
    await store.unhurried(() => Promise.all([first, add(n), add(n)]));
  };
  const all = Array.from({ length: 200 }, (_, n) => new Promise((done) => setImmediate(() => done(addThree(n)))));
  await Promise.all(all);
  expect(groups.length).toBeGreaterThan(1);
  expect(groups.flat()).toHaveLength(600);
  expect(groups.filter((rows) => rows.length % 3)).toEqual([]);
});

test("a prepared statement takes each call's own rows, however many", async () => {
  const store = await openStore(await storePlaceIn(scratch()));
  onTestFinished(store.close);
  const add = prepared<{ id: string }>((db, rows) => db.insertInto("minions").values(rows));
  const groups = [["a"], ["b", "c"], ["d"], ["e", "f"], Array.from({ length: 499 }, (_, n) => `g${n + 100}`)];
  for (const group of groups)
    await store.write((db) =>
      add(
        db,
        group.map((id) => ({ id })),
      ),
    );
  expect(await ids(store)).toEqual(groups.flat());
});

test("an unhurried write is committed by itself, before a read, and before the store closes", async () => {
  const folders = await storePlaceIn(scratch());
  const store = await openStore(folders);
  await store.unhurried(() => store.write(insert("a")));
  void store.unhurried(() => store.write(insert("b")));
  expect(await ids(store)).toEqual(["a", "b"]);
  void store.unhurried(() => store.write(insert("c")));
  await store.close();

  const next = await openStore(folders);
  onTestFinished(next.close);
  expect(await ids(next)).toEqual(["a", "b", "c"]);
});

test("one master has the folder at a time, and the next finds what it wrote", async () => {
  const folders = await storePlaceIn(scratch());
  const first = await openStore(folders);
  const sealed = first.seal(toDict({ password: "swordfish" }));
  void first.write(insert("a"));
  await expect(openStore(folders)).rejects.toThrow("Another master is running");
  await first.close();

  const second = await openStore(folders);
  onTestFinished(second.close);
  expect(await ids(second)).toEqual(["a"]);
  expect(Buffer.from(sealed).includes("swordfish")).toBe(false);
  expect(second.unseal(sealed)).toEqual(toDict({ password: "swordfish" }));
  for (const file of [`${folders.keys}/store.key`, ...(folders.postgres ? [] : [`${folders.data}/store.db`])]) {
    expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  }
});

test("a newer release's store is refused, and left as it is", async () => {
  const folders = await storePlaceIn(scratch());
  const store = await openStore(folders);
  await store.write((db) => db.updateTable("store_version").set({ version: 999 }).execute());
  await store.close();
  const before = await imprint(folders);
  await expect(openStore(folders)).rejects.toThrow("newer release");
  expect(await imprint(folders)).toEqual(before);
});

test("a wrong key is explained", async () => {
  const folders = await storePlaceIn(scratch());
  await (await openStore(folders)).close();
  fs.writeFileSync(`${folders.keys}/store.key`, Buffer.alloc(32).toString("base64"));
  await expect(openStore(folders)).rejects.toThrow("store.key: This key is missing, or is not the one");
});

test("on SQLite a read outlives a transaction that is rolled back whole, as on a full disk", async () => {
  const root = scratch();
  const store = await openStore({ data: `${root}/data`, keys: `${root}/keys` });
  onTestFinished(store.close);
  await store.write(insert("before"));
  const overflow = (db: Database) => sql`rollback`.execute(db).then(() => Promise.reject(new Error("full")));
  const outcomes = await Promise.allSettled([store.write(insert("undone")), ids(store), store.write(overflow)]);
  expect(outcomes).toMatchObject([{ status: "rejected" }, { value: ["before"] }, { status: "rejected" }]);
});

test("on SQLite a missing key, and a file that is no store, are explained", async () => {
  const foldersIn = (root: string) => ({ data: `${root}/data`, keys: `${root}/keys` });
  const folders = foldersIn(scratch());
  await (await openStore(folders)).close();
  fs.rmSync(`${folders.keys}/store.key`);
  await expect(openStore(folders)).rejects.toThrow("store.key: This key is missing");
  await expect(openStore(foldersIn(scratch({ "data/store.db": "garbage ".repeat(500) })))).rejects.toThrow(
    "cannot be read",
  );
});
