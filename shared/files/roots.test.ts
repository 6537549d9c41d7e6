import fs from "node:fs";
import { expect, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { scratch } from "../../test/support/scratch.ts";
import type { Keywords } from "../functions/call.ts";
import type { FileClient } from "./client.ts";
import { parseSaltUrl } from "./url.ts";

const clientWith = (options: Keywords): FileClient => testContext({ options }).files;
const read = async (files: FileClient, path: string, saltenv = "base") => (await files.read(path, saltenv))?.toString();

test("the first root that has a file serves it, and roots may be globs", async () => {
  const root = scratch({ "a/x": "a", "f/one/x": "one", "f/two/d/y": "two", "f/.hidden/z": "" });
  fs.mkdirSync(`${root}/a/d/empty`, { recursive: true });
  const files = clientWith({ file_roots: { base: [`${root}/a`, `${root}/f/*`, `${root}/absent`] } });
  expect([await read(files, "x"), await read(files, "d/../d/y"), await read(files, "x", "qa")]).toEqual([
    "a",
    "two",
    undefined,
  ]);
  expect(await files.list("base")).toMatchObject({ files: ["d/y", "x"], emptyDirectories: ["d/empty"] });
  expect(await files.list("base", "d/")).toMatchObject({ files: ["d/y"], directories: ["d", "d/empty"] });
});

test("no path and no environment name leads out of the roots", async () => {
  const root = scratch({ "envs/qa/x": "qa", "envs/qa-private/x": "no", outside: "no" });
  const files = clientWith({ file_roots: { __env__: [`${root}/envs/__env__`] } });
  expect(await read(files, "x", "qa")).toBe("qa");
  for (const path of ["../../outside", "../qa-private/x", `${root}/outside`, "x\0", "", "x/y"]) {
    expect(await read(files, path, "qa"), path).toBeUndefined();
  }
  for (const saltenv of ["..", "qa/../..", "", "*"]) expect((await files.list(saltenv)).files, saltenv).toEqual([]);
  expect((await files.list("qa", "..")).files).toEqual([]);
});

test("links are followed within the roots, and out of them only on request", async () => {
  const root = scratch({ "salt/d/x": "in", "formula/y": "out" });
  for (const [link, target] of Object.entries({ near: "d/x", far: "../formula", "d/loop": ".." })) {
    fs.symlinkSync(target, `${root}/salt/${link}`);
  }
  const file_roots = { base: [`${root}/salt`] };
  const { files, logged } = testContext({ options: { file_roots } });
  expect([await read(files, "near"), await read(files, "far/y")]).toEqual(["in", undefined]);
  expect(logged.join()).toContain("fileserver_followsymlinks");
  expect((await files.list("base")).files).toEqual(["d/x", "near"]);

  const following = clientWith({ file_roots, fileserver_followsymlinks: true });
  expect(await read(following, "far/y")).toBe("out");
  expect([...(await following.list("base")).symlinks.keys()].sort()).toEqual(["d/loop", "near"]);
});

test("ignored files are neither listed nor served", async () => {
  const options = { file_ignore_glob: ["*.swp"], file_ignore_regex: ["/\\.svn($|/)"] };
  const { files } = testContext({ files: { a: "", "a.swp": "", "d/.svn/x": "" }, options });
  expect((await files.list("base")).files).toEqual(["a"]);
  expect([await read(files, "a.swp"), await read(files, "d/.svn/x")]).toEqual([undefined, undefined]);
});

test("an edit that keeps size and time gets a new hash", async () => {
  const { files, root } = testContext();
  const hashes = new Set<string | undefined>();
  for (let i = 0; i < 10; i++) {
    fs.writeFileSync(`${root}/salt/x`, String(i));
    fs.utimesSync(`${root}/salt/x`, 1000, 1000);
    hashes.add((await files.stat("x", "base"))?.sha256);
  }
  expect(hashes.size).toBe(10);
});

test("a salt:// URL may name its environment", () => {
  expect(parseSaltUrl("salt://a/b?saltenv=qa")).toEqual({ path: "a/b", saltenv: "qa" });
  expect(parseSaltUrl("salt://|what?.txt")).toEqual({ path: "what?.txt" });
  expect(parseSaltUrl("/a")).toBeUndefined();
});
