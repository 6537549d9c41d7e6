import fs from "node:fs";
import { expect, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";
import { converges } from "../../../test/support/converges.ts";

test.each([
  ["run", { name: "echo made > made" }],
  ["script", { name: "salt://make.sh made", template: "jinja" }],
])("cmd.%s with `creates` runs once, and not in a dry run", async (state, args) => {
  const context = testContext({ files: { "make.sh": '#!/bin/sh\necho {{ "made" }} > "$1"\n' } });
  const cwd = `${context.root}/out`;
  await converges(context, `cmd.${state}`, { ...args, cwd, shell: "/bin/sh", creates: `${cwd}/made` });
  expect([fs.readdirSync(cwd), fs.readFileSync(`${cwd}/made`, "utf8")]).toEqual([["made"], "made\n"]);
});

test("cmd.run has a shell by default only when it is the job's own function", async () => {
  const context = testContext();
  const run = (own: string) =>
    call({ ...context, job: { ...context.job, function: own } }, "cmd.run", ["echo a; echo b"], { shell: "/bin/sh" });
  expect([await run("cmd.run"), await run("state.apply")]).toEqual(["a\nb", "a; echo b"]);
});
