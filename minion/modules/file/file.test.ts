import fs from "node:fs";
import { expect, test } from "vitest";
import type { Keywords } from "../../../shared/functions/call.ts";
import { type TestContext, testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";

function site(): { context: TestContext; out: string } {
  const context = testContext({ files: { plain: "{{ 1 + 1 }}\n", "tree/a": "a\n", "tree/sub/b": "b\n" } });
  const out = `${context.root}/out`;
  fs.mkdirSync(`${out}/folder`);
  for (const file of ["file", "other", "folder/old", "folder/new"]) fs.writeFileSync(`${out}/${file}`, file);
  fs.utimesSync(`${out}/folder/old`, 0, 0);
  fs.symlinkSync("file", `${out}/link`);
  return { context, out };
}

test.each<[string, string, (out: string) => Keywords]>([
  ["managed", "a/b/c", () => ({ source: "salt://plain", template: "jinja", makedirs: true, mode: 640 })],
  ["managed", "file", () => ({ contents: ["a", "b"], backup: "minion", check_cmd: "grep -q a" })],
  ["managed", "link", () => ({ source: "salt://plain", follow_symlinks: false })],
  ["managed", "file", () => ({ mode: 400 })],
  ["serialize", "data", () => ({ dataset: { a: [1] }, serializer: "json" })],
  ["directory", "file", () => ({ force: true })],
  ["directory", "folder", () => ({ clean: true })],
  ["directory", "folder", () => ({ dir_mode: 711, file_mode: 400, recurse: ["mode"] })],
  ["recurse", "folder", () => ({ source: "salt://tree", clean: true })],
  ["recurse", "fresh", () => ({ source: "salt://tree", file_mode: "keep" })],
  ["symlink", "link", () => ({ target: "other" })],
  ["symlink", "folder", () => ({ target: "other", backupname: "saved" })],
  ["hardlink", "file", (out) => ({ target: `${out}/other`, force: true })],
  ["absent", "folder", () => ({})],
  ["copy", "copied", (out) => ({ source: `${out}/folder` })],
  ["rename", "moved", (out) => ({ source: `${out}/file` })],
  ["touch", "file", () => ({ atime: 5, mtime: 5 })],
  ["mknod", "a/pipe", () => ({ ntype: "p" })],
  ["decode", "file", () => ({ encoded_data: "/wA=" })],
  ["append", "a/new", () => ({ source: "salt://plain", makedirs: true })],
  ["retention_schedule", "folder", () => ({ retain: { most_recent: 1 } })],
])("file.%s converges on %s", async (state, name, args) => {
  const { context, out } = site();
  // Reading a file moves its atime, which file.touch would then set again.
  const observe = state === "touch" ? () => fs.statSync(`${out}/${name}`).mtimeMs : undefined;
  await converges(context, `file.${state}`, { name: `${out}/${name}`, ...args(out) }, { observe });
});

test("file.tidied with an age alone spares what is newer", async () => {
  const { context, out } = site();
  const { applied } = await converges(
    context,
    "file.tidied",
    { name: out, age: 30, time_comparison: "mtime" },
    { sameChanges: true },
  );
  expect(applied.changes).toEqual({ removed: [`${out}/folder/old`] });
});

test("file.tidied keeps a folder that holds something excluded", async () => {
  const { context, out } = site();
  await converges(context, "file.tidied", { name: out, rmdirs: true, exclude: ["new"] });
  expect(fs.readdirSync(out, { recursive: true })).toEqual(["folder", "folder/new"]);
});

test("a source is cached, checked against its hash, and dropped", async () => {
  const { context } = site();
  const observe = (): string[] =>
    (fs.readdirSync(context.root, { recursive: true }) as string[]).filter((name) => name.endsWith("/plain"));
  await converges(context, "file.cached", { name: "salt://plain" }, { observe });
  expect((await applyState(context, "file.cached", { name: "salt://plain", source_hash: "a".repeat(32) })).result).toBe(
    false,
  );
  await converges(context, "file.not_cached", { name: "salt://plain" }, { observe });
  expect(observe()).toEqual(["salt/plain"]);
});
