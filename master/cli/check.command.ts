import { defineCommand, repeated, valued } from "../../shared/cli/command.ts";
import { oneOf } from "../../shared/functions/args.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";

const { stateOutput: _mode, stateVerbose: _verbose, ...reportFlags } = OUTPUT_FLAGS;

export const PLAN_FLAGS = reportFlags;

export const RENDER_FLAGS = {
  fileRoot: repeated("--file-root <folder>", "Read states from this folder, not the master's; may be repeated"),
  pillarRoot: repeated("--pillar-root <folder>", "Read pillar from this folder, not the master's; may be repeated"),
  minion: valued("--minion <id>", "Render with this minion's grains and pillar, which needs the master"),
};

export const LINT_FLAGS = { ...RENDER_FLAGS, ...reportFlags };

export const GRAPH_FLAGS = {
  format: valued("--format <name>", "text (the default), mermaid or dot", oneOf(["text", "mermaid", "dot"])),
  ...RENDER_FLAGS,
};

const words = "<sls> [arguments...]";
const work = (): Promise<typeof import("./check.ts")> => import("./check.ts");

export const checkCommands = [
  defineCommand({
    name: "plan",
    summary: "Show what an orchestration would change on which minions, and change nothing",
    words,
    flags: PLAN_FLAGS,
    examples: ["upgrade pillar='{version: 2}'", "upgrade --out=json"],
    run: async (invocation) => (await work()).plan(invocation),
  }),
  defineCommand({
    name: "graph",
    summary: "Show the steps of an SLS file with their requisites, as text, Mermaid or DOT",
    words,
    flags: GRAPH_FLAGS,
    examples: ["upgrade", "upgrade --format=dot | dot -Tsvg > upgrade.svg"],
    run: async (invocation) => (await work()).graph(invocation),
  }),
  defineCommand({
    name: "lint",
    summary: "Find errors and likely slips in an SLS file, and run none of it",
    words,
    flags: LINT_FLAGS,
    examples: ["upgrade pillar='{version: 2}'", "nginx --minion web1", "upgrade --file-root salt --pillar-root pillar"],
    run: async (invocation) => (await work()).lint(invocation),
  }),
];
