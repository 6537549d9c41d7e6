import { defineCommand, toggle, valued } from "../../shared/cli/command.ts";
import { integer } from "../../shared/functions/args.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";

const detach = toggle("--detach", "Print the run's id, and do not watch it");

export const ORCH_FLAGS = {
  test: toggle("--test", "Only say what would change"),
  lock: valued("--lock <name>", "Wait for other runs that hold this lock, and hold it to the end"),
  detach,
  ...OUTPUT_FLAGS,
};
export const LIST_FLAGS = {
  limit: valued(
    "-n, --limit <count>",
    "How many of the latest runs to show beside the live ones (default 20)",
    integer(),
  ),
  ...OUTPUT_FLAGS,
};
export const CANCEL_FLAGS = { force: toggle("--force", "Also end what is running, on the minions too") };
export const RESUME_FLAGS = { detach, ...OUTPUT_FLAGS };

const work = (): Promise<typeof import("./runs.ts")> => import("./runs.ts");

export const runsCommands = [
  defineCommand({
    name: "orch",
    summary: "Run an orchestration, and watch its steps",
    words: "<sls> [arguments...]",
    flags: ORCH_FLAGS,
    examples: ["upgrade pillar='{version: 2}'", "upgrade --test", "upgrade --lock web --detach", "upgrade --out=json"],
    run: async (invocation) => (await work()).orch(invocation),
  }),
  defineCommand({
    name: "runs list",
    summary: "List the live runs and the latest ones",
    flags: LIST_FLAGS,
    run: async (invocation) => (await work()).list(invocation),
  }),
  defineCommand({
    name: "runs show",
    summary: "Show a run's steps as they are now; with --out=highstate, its whole result",
    words: "<id>",
    flags: OUTPUT_FLAGS,
    run: async (invocation) => (await work()).show(invocation),
  }),
  defineCommand({
    name: "runs attach",
    summary: "Watch a run to its end, and exit as it does",
    words: "<id>",
    flags: OUTPUT_FLAGS,
    run: async (invocation) => (await work()).attachTo(invocation),
  }),
  defineCommand({
    name: "runs cancel",
    summary: "Let a run finish its current states, and start nothing new",
    words: "<id>",
    flags: CANCEL_FLAGS,
    run: async (invocation) => (await work()).cancel(invocation),
  }),
  defineCommand({
    name: "runs resume",
    summary: "Try a failed or cancelled run again, from where it stopped",
    words: "<id>",
    flags: RESUME_FLAGS,
    run: async (invocation) => (await work()).resume(invocation),
  }),
];
