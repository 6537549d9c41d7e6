import fs from "node:fs";
import { expect, test } from "vitest";
import type { Keywords } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";
import { converges } from "../../../test/support/converges.ts";
import { scratch } from "../../../test/support/scratch.ts";

const START = "# kept\nroot:\tann # boss\nteam: ann,\n\tbob\n";

// The machine's own mail server is not told of the change.
const exec = async () => ({ pid: 1, status: 0, stdout: "", stderr: "", stdoutBytes: Buffer.alloc(0), timedOut: false });

test.each<[string, Keywords, string]>([
  ["present", { name: "root", target: ["bob", "cy"] }, START.replace("\tann", " bob, cy")],
  ["present", { name: "new", target: "ann" }, `${START}new: ann\n`],
  ["absent", { name: "team" }, "# kept\nroot:\tann # boss\n"],
])("alias.%s %j leaves the other lines as they are", async (state, args, expected) => {
  const file = `${scratch({ aliases: START })}/aliases`;
  const observe = (): string => fs.readFileSync(file, "utf8");
  await converges(testContext({ options: { "aliases.file": file }, exec }), `alias.${state}`, args, { observe });
  expect(observe()).toBe(expected);
});
