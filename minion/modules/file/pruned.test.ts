import fs from "node:fs";
import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";

test("file.pruned removes empty folders, and never a file", async () => {
  const context = testContext();
  const name = `${context.root}/out/top`;
  for (const folder of ["a/b", "full"]) fs.mkdirSync(`${name}/${folder}`, { recursive: true });
  fs.writeFileSync(`${name}/full/file`, "kept");
  expect((await applyState(context, "file.pruned", { name })).result).toBe(false);
  await expect(call(context, "file.rmdir", [name])).rejects.toThrow("is not empty");
  expect((await applyState(context, "file.pruned", { name, recurse: true, older_than: 1 })).changes).toEqual({});

  const { applied } = await converges(context, "file.pruned", { name, ignore_errors: true }, { sameChanges: true });
  expect(applied.changes).toEqual({ deleted: [`${name}/a`, `${name}/a/b`] });
  fs.rmSync(`${name}/full/file`);
  await converges(context, "file.pruned", { name, recurse: true });
  expect(fs.existsSync(name)).toBe(false);
});
