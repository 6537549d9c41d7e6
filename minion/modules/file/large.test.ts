import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { ownFolder } from "../../../shared/config/config.ts";
import { hashFile } from "../../../shared/files/hash.ts";
import { call } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";
import { applyState } from "../../../test/support/converges.ts";

const MIB = 2 ** 20;

test("a large source is not fetched for a dry run, nor for a copy that is right", async () => {
  const site = testContext({ files: { big: Buffer.alloc(3 * MIB, 1) } });
  const cache = vi.fn(site.files.cache);
  const context = { ...site, files: { ...site.files, cache } };
  const args = { name: `${site.root}/out/big`, source: "salt://big" };
  fs.writeFileSync(args.name, "old");
  const { changes } = await applyState(context, "file.managed", args, { test: true });
  expect(changes).toEqual({ diff: `Replace large file (3 to ${3 * MIB} bytes)` });
  expect(cache).not.toHaveBeenCalled();

  await applyState(context, "file.managed", args);
  const copy = await call(context, "cp.cache_file", [args.source]);
  cache.mockClear();
  expect(await call(context, "cp.cache_file", [args.source])).toBe(copy);
  expect(await call(context, "cp.get_file", [args.source, args.name])).toBe(args.name);
  expect(cache).not.toHaveBeenCalled();

  fs.writeFileSync(copy, Buffer.alloc(3 * MIB, 2));
  await call(context, "cp.cache_file", [args.source]);
  expect(fs.readFileSync(copy)[0]).toBe(1);
});

test("a large file is read once for all who ask, in later processes too, until it changes", async () => {
  const { root, config } = testContext();
  const file = `${root}/out/big`;
  fs.writeFileSync(file, Buffer.alloc(16 * MIB));
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  const open = vi.spyOn(fs.promises, "open");
  onTestFinished(() => void vi.restoreAllMocks());
  const [digest, same] = await Promise.all([hashFile(file, "sha256", config), hashFile(file, "sha256", config)]);
  expect(same).toBe(digest);
  expect(fs.readdirSync(`${ownFolder(config, "cache")}/digests`)).toHaveLength(1);

  vi.resetModules();
  const later = await import("../../../shared/files/hash.ts");
  expect(await later.hashFile(file, "sha256", config)).toBe(digest);
  expect(open.mock.calls.filter(([name]) => name === file)).toHaveLength(1);
  fs.appendFileSync(file, "more");
  expect(await later.hashFile(file, "sha256", config)).not.toBe(digest);
});
