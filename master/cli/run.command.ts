import { defineCommand, refused, toggle, valued } from "../../shared/cli/command.ts";
import { OUTPUT_FLAGS } from "../../shared/output/printer.ts";
import { ARGUMENT_FLAGS, LOGIN_FLAGS, TIMEOUT_FLAG } from "./flags.ts";

export const RUN_FLAGS = {
  doc: toggle("-d, --doc, --documentation", "Show the documentation of all runners, of a module's, or of one"),
  async: toggle("--async", "Print the job's id, and do not wait"),
  jid: valued("--jid <id>", "The job's id: twenty digits that no job has had"),
  timeout: TIMEOUT_FLAG,
  quiet: toggle("--quiet", "Print nothing but errors"),
  ...ARGUMENT_FLAGS,
  ...OUTPUT_FLAGS,
  ...LOGIN_FLAGS,
  skipGrains: refused("--skip-grains", "This command loads no grains. Leave the flag out."),
  profiling: refused("--profiling-enabled", "There is no Python to profile."),
};

export const runCommand = defineCommand({
  name: "run",
  saltName: "salt-run",
  summary: "Run a runner on the master",
  words: "[runner] [arguments...]",
  flags: RUN_FLAGS,
  examples: [
    "manage.status",
    "jobs.lookup_jid 20250102030405060708",
    "state.event 'salt/job/*' pretty=True",
    "-d jobs",
  ],
  run: async (invocation) => (await import("./run.ts")).run(invocation),
});
