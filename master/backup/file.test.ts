import fs from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import type { Contents, Page } from "./contents.ts";
import { readBackup, writeBackup } from "./file.ts";

const NO_ROWS: Contents = { version: 1, counts: {}, async *pages() {} };

test("a file that is cut anywhere, has any byte changed, or is newer, is refused", async () => {
  const file = `${scratch()}/backup`;
  const page = { table: "mine", columns: ["name", "entry"], rows: [["naïve", Buffer.from([0, 255])]] };
  async function* pages(): AsyncIterable<Page> {
    yield page;
  }
  await writeBackup(file, { ...NO_ROWS, pages }, {});
  const read: Page[] = [];
  for await (const one of readBackup(file).pages()) read.push(one);
  expect(read).toEqual([page]);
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
