import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { toDict } from "../../shared/values/value.ts";
import { scratch } from "../../test/support/scratch.ts";
import { openStore } from "./open.ts";
import type { Database, Store } from "./store.ts";

const foldersIn = (root: string) => ({ data: `${root}/data`, keys: `${root}/keys` });
const insert = (id: string) => (db: Database) => db.insertInto("minions").values({ id }).execute();
const ids = async (store: Store) =>
  (await store.read((db) => db.selectFrom("minions").select("id").orderBy("id").execute())).map(({ id }) => id);

test("a write that fails is undone whole, and leaves those that share its commit", async () => {
  const store = await openStore(foldersIn(scratch()));
  onTestFinished(store.close);
  const writes = Promise.allSettled([
    store.write(insert("a")),
    store.write(async (db) => [await insert("b")(db), await insert("a")(db)]),
    store.write(insert("c"), { sync: false }),
  ]);
  expect(await ids(store)).toEqual(["a", "c"]);
  expect((await writes).map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
});

test("an unhurried write is committed by itself, before a read, and before the store closes", async () => {
  const folders = foldersIn(scratch());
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
  const folders = foldersIn(scratch());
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
  expect(
    [`${folders.keys}/store.key`, `${folders.data}/store.db`].map((file) => fs.statSync(file).mode & 0o777),
  ).toEqual([0o600, 0o600]);
});

test("a newer release's store is refused, and left as it is", async () => {
  const folders = foldersIn(scratch());
  const store = await openStore(folders);
  await store.write((db) => db.updateTable("store_version").set({ version: 999 }).execute());
  await store.close();
  const before = fs.readFileSync(`${folders.data}/store.db`);
  await expect(openStore(folders)).rejects.toThrow("newer release");
  expect(fs.readFileSync(`${folders.data}/store.db`).equals(before)).toBe(true);
});

test("a missing or wrong key, and a file that is no store, are explained", async () => {
  const folders = foldersIn(scratch());
  await (await openStore(folders)).close();
  fs.writeFileSync(`${folders.keys}/store.key`, Buffer.alloc(32).toString("base64"));
  await expect(openStore(folders)).rejects.toThrow("store.key: This key is missing, or is not the one");
  fs.rmSync(`${folders.keys}/store.key`);
  await expect(openStore(folders)).rejects.toThrow("store.key: This key is missing");
  await expect(openStore(foldersIn(scratch({ "data/store.db": "garbage ".repeat(500) })))).rejects.toThrow(
    "cannot be read",
  );
});
