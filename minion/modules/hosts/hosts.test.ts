import fs from "node:fs";
import { expect, test } from "vitest";
import type { Keywords } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { scratch } from "../../../test/support/scratch.ts";

const START = "# kept\n\n192.0.2.1  a b # note\n192.0.2.2 c\n192.0.2.2 d\n";
const TIDY = "# kept\n192.0.2.1\t\ta b\t\t# note\n192.0.2.2\t\tc\n192.0.2.2\t\td\n";

function site() {
  const file = `${scratch({ hosts: START })}/hosts`;
  return { context: testContext({ options: { "hosts.file": file } }), observe: () => fs.readFileSync(file, "utf8") };
}

test.each<[string, Keywords, string]>([
  ["present", { name: "c", ip: "192.0.2.1", clean: true }, "# kept\n192.0.2.1\t\ta b c\t\t# note\n192.0.2.2\t\td\n"],
  ["present", { name: "e", ip: "::1", comment: "new" }, `${TIDY}::1\t\te\t\t# new\n`],
  ["absent", { name: "d", ip: ["192.0.2.2", "192.0.2.9"] }, START.replace("192.0.2.2 d\n", "")],
  ["only", { name: "192.0.2.2", hostnames: "e" }, START.replace(" c\n192.0.2.2 d", "\t\te")],
])("host.%s %j keeps the other names and comments", async (state, args, expected) => {
  const { context, observe } = site();
  await converges(context, `host.${state}`, args, { observe });
  expect(observe()).toBe(expected);
});

test("what is not an address is refused", async () => {
  const { context, observe } = site();
  const { result } = await applyState(context, "host.present", { name: "e", ip: "192.0.2" });
  expect([result, observe()]).toEqual([false, START]);
});
