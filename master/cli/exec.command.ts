import { defineCommand, refused, toggle, valued } from "../../shared/cli/command.ts";
import { kind } from "../../shared/functions/args.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { ARGUMENT_FLAGS, LOGIN_FLAGS, seconds, TARGET_FLAGS, TIMEOUT_FLAG } from "./flags.ts";

const count = kind("a whole number", (value) => (/^\d+$/.test(String(value)) ? Number(value) : undefined));
const NO_EXECUTORS = "A job always runs directly, as the minion's user.";

export const EXEC_FLAGS = {
  ...TARGET_FLAGS,
  previewTarget: toggle("--preview-target", "List the minions that the target names, and run nothing"),
  timeout: TIMEOUT_FLAG,
  static: toggle("-s, --static", "Print all returns as one document, at the end"),
  async: toggle("--async", "Print the job's id, and do not wait"),
  batch: valued("-b, --batch-size, --batch <size>", "Run on this many minions at a time: 3, or 10%"),
  batchWait: valued(
    "--batch-wait <seconds>",
    "Wait this long after a minion, before the next takes its place",
    seconds(),
  ),
  batchSafeLimit: valued("--batch-safe-limit <count>", "Run in batches if this many minions or more match", count()),
  batchSafeSize: valued("--batch-safe-size <size>", "The size of those batches (default 8)"),
  failhard: toggle("--failhard", "In a batch, start no further minion after a failure"),
  subset: valued("--subset <count>", "Run on this many of the minions, chosen by chance", count()),
  verbose: toggle("-v, --verbose", "Show each job's id, and name minions in the summary"),
  showJid: toggle("--show-jid", "Show each job's id"),
  summary: toggle("--summary", "End with counts of the minions that returned, failed and did not return"),
  progress: toggle("-p, --progress", "Count the returns on standard error as they come"),
  hideTimeout: toggle("--hide-timeout", "Leave minions that did not return out of the output"),
  returners: valued("--return <names>", "Also send the returns to these returners"),
  returnConfig: valued("--return_config <name>", "The returners' alternative configuration"),
  returnKwargs: valued("--return_kwargs <mapping>", "Options for the returners, as YAML"),
  metadata: valued("--metadata <mapping>", "Notes to keep with the job, as YAML"),
  doc: toggle("-d, --doc, --documentation", "Show the documentation of the minions' functions, or of one"),
  argsSeparator: valued("--args-separator <text>", "What parts the arguments of several functions (default ',')"),
  ...ARGUMENT_FLAGS,
  ...OUTPUT_FLAGS,
  outputDiff: toggle("--output-diff", "Show only states that changed something or failed"),
  ...LOGIN_FLAGS,
  executors: refused("--module-executors <list>", NO_EXECUTORS),
  executorOptions: refused("--executor-opts <mapping>", NO_EXECUTORS),
  configDump: refused("--config-dump", "Use 'master run config.get OPTION'."),
};

export const execCommand = defineCommand({
  name: "exec",
  saltName: "salt",
  summary: "Run a function on minions",
  words: "[target] [function] [arguments...]",
  flags: EXEC_FLAGS,
  examples: [
    "'*' test.ping",
    "-G roles:web state.apply nginx test=True",
    "'web*' -b 25% --failhard cmd.run 'systemctl restart app'",
    "web1 cmd.run,test.echo uptime,done",
  ],
  run: async (invocation) => (await import("./exec.ts")).exec(invocation),
});
