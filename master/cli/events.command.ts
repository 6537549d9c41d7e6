import { defineCommand, toggle, valued } from "../../shared/cli/command.ts";
import { integer, oneOf } from "../../shared/functions/args.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { REACTION_STATUSES } from "../store/schema/reactions.ts";

export const EVENTS_FLAGS = {
  since: valued("--since <when>", "Begin with the stored events since then: 90s, 10m, 2h, 1d, or a date and time"),
  after: valued("--after <sequence>", "Begin with the stored events after this one", integer()),
  stored: toggle("--no-follow", "Show the stored events, and end"),
  count: valued("-n, --count <number>", "End after this many", integer()),
  out: valued(
    "--out <form>",
    "text, or json for one object a line (default: text on a terminal)",
    oneOf(["text", "json"]),
  ),
  noColour: OUTPUT_FLAGS.noColour,
  forceColour: OUTPUT_FLAGS.forceColour,
};
export const LIST_FLAGS = {
  limit: valued("-n, --limit <count>", "How many of the latest to show (default 20)", integer()),
  status: valued("--status <status>", `Only those that are ${REACTION_STATUSES.join(", ")}`, oneOf(REACTION_STATUSES)),
  ...OUTPUT_FLAGS,
};
export const REPLAY_FLAGS = {
  detach: toggle("--detach", "Print the new reaction's id, and do not wait"),
  ...OUTPUT_FLAGS,
};

const reactions = (): Promise<typeof import("./reactions.ts")> => import("./reactions.ts");

export const eventCommands = [
  defineCommand({
    name: "events",
    summary: "Watch the events whose tags match a glob",
    words: "[glob]",
    flags: EVENTS_FLAGS,
    examples: ["'salt/minion/*/start'", "--since 10m", "'salt/job/*/ret/*' --since 1h --no-follow | jq .data.fun"],
    run: async (invocation) => (await import("./events.ts")).events(invocation),
  }),
  defineCommand({
    name: "reactions list",
    summary: "List the latest reactions, to any tag or to those that match a glob",
    words: "[glob]",
    flags: LIST_FLAGS,
    examples: ["--status failed", "'salt/minion/web*/start' -n 100"],
    run: async (invocation) => (await reactions()).list(invocation),
  }),
  defineCommand({
    name: "reactions show",
    summary: "Show a reaction's event, its calls and how they ended",
    words: "<id>",
    flags: OUTPUT_FLAGS,
    run: async (invocation) => (await reactions()).show(invocation),
  }),
  defineCommand({
    name: "reactions replay",
    summary: "React to the same event again, from the files as they are now",
    words: "<id>",
    flags: REPLAY_FLAGS,
    run: async (invocation) => (await reactions()).replay(invocation),
  }),
];
