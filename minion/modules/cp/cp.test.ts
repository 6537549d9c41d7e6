import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { call, invoke } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";

test("a cached file is a copy, and follows its source", async () => {
  const context = testContext({ files: { x: "one" } });
  expect(await call(context, "cp.is_cached", ["salt://x"])).toBe("");
  const copy = String(await call(context, "cp.cache_file", ["salt://x"]));
  expect(copy).toContain("/var/cache/saltern/");
  fs.writeFileSync(`${context.root}/salt/x`, "two");
  expect(await call(context, "cp.cache_files", ["salt://x,salt://absent"])).toEqual([copy, false]);
  expect(fs.readFileSync(copy, "utf8")).toBe("two");
  expect(await call(context, "cp.list_minion")).toEqual([copy]);
});

test("pieces replace a file only with the last one", async () => {
  const context = testContext();
  const dest = `${context.root}/out/file`;
  fs.writeFileSync(dest, "old");
  const send = (piece: string, append: boolean, last: boolean) =>
    invoke(context, "cp.recv_chunked", [dest, gzipSync(piece).toString("base64"), append, true, 0o750, last]);
  expect((await send("lost start", true, true)).retcode).toBe(1);
  await send("ne", false, false);
  expect(fs.readFileSync(dest, "utf8")).toBe("old");
  await send("w", true, true);
  expect([fs.readFileSync(dest, "utf8"), fs.statSync(dest).mode & 0o777]).toEqual(["new", 0o750]);
  expect(fs.readdirSync(`${context.root}/out`)).toEqual(["file"]);
});

test("several files need a folder", async () => {
  const context = testContext();
  const [files, out] = [{ "/from/a": "1", b: "2" }, `${context.root}/out`];
  expect((await invoke(context, "cp.recv", [], { files, dest: `${out}/file` })).retcode).toBe(1);
  await call(context, "cp.recv", [], { files, dest: out });
  expect(fs.readdirSync(out).sort()).toEqual(["a", "b"]);
});
