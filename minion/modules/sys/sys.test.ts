import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";

test("documentation and listings come from the definitions", async () => {
  const context = testContext();
  const ask = async (name: string, ...args: string[]) => toPlain(await call(context, `sys.${name}`, args));
  expect(await ask("doc", "grains.get")).toEqual({
    "grains.get": expect.stringContaining("grains.get(key, default='', delimiter=':', ordered=True)"),
  });
  expect(await ask("list_functions", "sdb", "grains.del*", "absent")).toEqual([
    "grains.delkey",
    "grains.delval",
    "sdb.get",
  ]);
  expect(await ask("list_state_modules", "environ")).toEqual(["environ"]);
  expect(await ask("argspec", "environ.get")).toEqual({
    "environ.get": { args: ["key", "default"], defaults: [""], varargs: null, kwargs: null },
  });
});
