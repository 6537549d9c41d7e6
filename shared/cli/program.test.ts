import { expect, onTestFinished, test, vi } from "vitest";
import { UserError } from "../errors.ts";
import { integer } from "../functions/args.ts";
import { defineCommand, type Invocation, type Program, refused, repeated, toggle, valued } from "./command.ts";
import { runProgram } from "./program.ts";

async function run(name: string, ...args: string[]) {
  let seen: Invocation | undefined;
  const list = defineCommand({
    name: "keys list",
    saltName: "salt-key",
    summary: "List keys",
    words: "[words...]",
    flags: {
      kind: valued("-l, --list <kind>", "Which"),
      noColour: toggle("--no-color, --no-colour", "Plain"),
      stateOutput: valued("--state-output <mode>", "How"),
      wait: valued("-t, --timeout <seconds>", "How long", integer()),
      roots: repeated("--root <folder>", "Where"),
      gen: refused("--gen-keys <name>", "A minion makes its own."),
    },
    async run(invocation) {
      seen = invocation as Invocation;
      if (invocation.words[0] === "fail") throw new UserError("It broke.");
      return 7;
    },
  });
  const program: Program = { role: "master", summary: "A master", commands: [list], groups: [] };
  const said: string[] = [];
  const spies = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, "write").mockImplementation((text) => said.push(String(text)) > 0),
  );
  onTestFinished(() => {
    process.exitCode = undefined;
  });
  const status = await runProgram(program, name, args).finally(() => spies.map((spy) => spy.mockRestore()));
  return { status, said: said.join(""), seen };
}

test("both spellings reach one command, with flags anywhere, by any name or unique prefix", async () => {
  const words = [
    "a",
    "--no-colour",
    "-l",
    "pre",
    "-3",
    "--state-out=terse",
    "-t5",
    "--root=x",
    "--root",
    "y",
    "--",
    "--state",
  ];
  const flags = { kind: "pre", noColour: true, stateOutput: "terse", wait: 5, roots: ["x", "y"], configDir: "etc" };
  const expected = { status: 7, seen: { words: ["a", "-3", "--state"], flags } };
  expect(await run("salt-key", "-c", "etc", ...words)).toMatchObject(expected);
  expect(await run("master", "-c", "etc", "keys", "list", ...words)).toMatchObject(expected);
});

test.each([
  [["salt-key", "--gen-keys=x"], 2, "--gen-keys is not supported. A minion makes its own."],
  [["salt-key", "-t", "soon"], 2, "--timeout must be a whole number"],
  [["salt-key", "--timout=1"], 2, "Did you mean --timeout?"],
  [["salt-key", "fail"], 1, "salt-key: It broke.\n"],
  [["salt-key", "--version"], 0, "Saltern"],
  [["master", "keys", "lst"], 2, "Did you mean list?"],
  [["master", "keys", "--help"], 0, "List keys (salt-key)"],
  [["master", "keys", "list", "-h"], 0, "Usage: master keys list"],
])("%j ends with %i", async ([name = "", ...args], status, text) => {
  expect(await run(name, ...args)).toMatchObject({ status, said: expect.stringContaining(text) });
});
