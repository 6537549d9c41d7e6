import { DAEMON_FLAGS } from "../../shared/cli/background.ts";
import { defineCommand, type Program, refused, repeated, toggle, valued } from "../../shared/cli/command.ts";
import { number, words } from "../../shared/functions/args.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { installCommands } from "../install/commands.ts";
import { optionGroups } from "../options.generated.ts";

const NO_EXECUTORS = "Functions are always called directly.";

export const CALL_FLAGS = {
  local: toggle("--local", "Use this machine's states and pillar, and no master"),
  fileRoot: repeated("--file-root <folder>", "The folder of states; may be repeated"),
  pillarRoot: repeated("--pillar-root <folder>", "The folder of pillar; may be repeated"),
  master: valued("--master <host>", "The master to use"),
  id: valued("--id <id>", "The minion id to use"),
  grains: toggle("-g, --grains", "Print the grains"),
  doc: toggle("-d, --doc, --documentation", "Print the documentation of a function or module, or of all"),
  retcodePassthrough: toggle("--retcode-passthrough", "Exit with the function's own status, not with 0 or 1"),
  metadata: toggle("--metadata", "Print the job id, status and arguments beside the result"),
  setMetadata: valued("--set-metadata <yaml>", "Data to attach to the job"),
  noParse: valued("--no-parse <names>", "Keyword arguments whose values stay text", words()),
  argsStdin: toggle("--args-stdin", "Read further words from standard input, one a line"),
  skipGrains: toggle("--skip-grains", "Run with no grains"),
  refreshGrainsCache: toggle("--refresh-grains-cache", "Ask again for what grains remember, such as DNS answers"),
  noReturnEvent: toggle("--no-return-event", "Do not tell the master of the result"),
  timeout: valued("-t, --timeout <seconds>", "How long to wait for the master (default: 60)", number()),
  outputDiff: toggle("--output-diff", "Show only the states that changed or failed"),
  ...OUTPUT_FLAGS,
  returners: valued("--return <names>", "Also send the result to these returners"),
  cachedir: refused("--cachedir <folder>", "Caches are kept below the option root_dir."),
  moduleDirs: repeated("-m, --module-dirs <folder>", "Also load custom modules from this folder"),
  statesDir: repeated("--states-dir <folder>", "Also load custom states from this folder"),
  executors: refused("--module-executors <list>", NO_EXECUTORS),
  executorOpts: refused("--executor-opts <yaml>", NO_EXECUTORS),
  proxyid: refused("--proxyid <id>", "There are no proxy minions."),
  profiling: refused("--enable-profiling", "Start Node with --cpu-prof instead."),
  profilingPath: refused("--profiling-path <folder>", "Start Node with --cpu-prof-dir instead."),
};

const call = defineCommand({
  name: "call",
  saltName: "salt-call",
  summary: "Run a function on this machine",
  words: "[function] [arguments...]",
  flags: CALL_FLAGS,
  examples: ["--local state.apply web test=True", "grains.get os_family --out=json", "-d file.replace"],
  run: async (invocation) => (await import("./call.ts")).runCall(invocation),
});

const serve = defineCommand({
  name: "serve",
  saltName: "salt-minion",
  summary: "Run the daemon, which takes jobs from a master",
  daemon: true,
  flags: DAEMON_FLAGS,
  examples: ["-c /etc/salt -l info"],
  run: async (invocation) => (await import("./serve.ts")).serve(invocation),
});

const visit = defineCommand({
  name: "visit",
  summary: "Take one job over SSH; 'master ssh' starts this on a host",
  flags: {},
  run: async () => (await import("../ssh/visit.ts")).visit(),
});

export const program: Program = {
  role: "minion",
  summary: "Saltern's agent. It runs a master's jobs, or works alone.",
  commands: [serve, call, ...installCommands, visit],
  groups: optionGroups,
};
