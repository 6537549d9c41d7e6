// Runs one command of a table, under either spelling, and turns how it ended into a message and an exit status.

import fs from "node:fs";
import { Command as Commander, CommanderError } from "commander";
import { version } from "../../package.json";
import { checkOptions } from "../config/check.ts";
import { adoptLimits } from "../config/limits.options.ts";
import { loadConfig } from "../config/load.ts";
import { loggerFor } from "../config/logging.ts";
import { codeOf, messageOf, UserError } from "../errors.ts";
import { toDict } from "../values/value.ts";
import {
  type Command,
  ExitError,
  type Flags,
  type FlagTable,
  type Invocation,
  type Program,
  USAGE,
} from "./command.ts";
import { addFlags, COMMON_FLAGS, expandPrefixes } from "./flags.ts";

const versionLine = (name: string): string => `${name} ${version} (Saltern, compatible with Salt 3006)`;

function showVersion(name: string, isReport: boolean): never {
  const os = process.getBuiltinModule("node:os");
  const report = `Node ${process.versions.node}\nOpenSSL ${process.versions.openssl}\n${os.type()} ${os.release()} ${os.machine()}\n`;
  process.stdout.write(`${versionLine(name)}\n${isReport ? report : ""}`);
  throw new CommanderError(0, "version", "");
}

/** A reader such as `head` may leave early. */
const writeOut = (text: string): void => void process.stdout.on("error", () => {}).write(text);

const parser = (name: string, summary: string): Commander =>
  new Commander(name)
    .description(summary)
    .configureOutput({ writeOut })
    .exitOverride()
    .helpOption("-h, --help", "Print this help")
    .showHelpAfterError(`Try '${name} --help'.`);

function loader(program: Program, command: Command, flags: Flags<typeof COMMON_FLAGS>): Invocation["load"] {
  let isFirst = true;
  return async (more = {}) => {
    const logging = { log_level: flags.logLevel, log_file: flags.logFile, log_level_logfile: flags.logFileLevel };
    const overrides = new Map([...toDict(logging), ...toDict(more)]);
    const loaded = loadConfig(program.role, { directory: flags.configDir, overrides, groups: program.groups });
    const config = { ...loaded, command: command.saltName };
    // A later call is a reload, which may yet be refused.
    if (isFirst) adoptLimits(config);
    isFirst = false;
    const log = loggerFor(config);
    await checkOptions(config, log, command.daemon ? "daemon" : "command");
    return { config, log };
  };
}

/** With a command's `--args-stdin`, each line of standard input is one more word or flag. */
function withPipedWords(args: string[], table: FlagTable): string[] {
  if (!table.argsStdin || !args.includes("--args-stdin")) return args;
  return [...args, ...expandPrefixes(fs.readFileSync(0, "utf8").split(/\r?\n/).filter(Boolean), table)];
}

async function runCommand(program: Program, command: Command, name: string, args: readonly string[]): Promise<number> {
  const commander = parser(name, command.summary);
  if (command.words) commander.arguments(command.words);
  const examples = (command.examples ?? []).map((example) => `\n  ${name} ${example}`).join("");
  if (examples) commander.addHelpText("after", `\nExamples:${examples}`);
  const table = { ...command.flags, ...COMMON_FLAGS, ...command.flags };
  const flags = addFlags(commander, table, (key) => {
    if (table[key as keyof typeof table] === COMMON_FLAGS.version) showVersion(name, false);
    if (key === "versionsReport") showVersion(name, true);
  });
  commander.parse(withPipedWords(expandPrefixes(args, table), table), { from: "user" });
  const load = loader(program, command, flags as Flags<typeof COMMON_FLAGS>);
  return (await command.run({ name, words: commander.args, flags, load })) ?? 0;
}

/** The command that the leading words name, and the rest. `-c` and `-l` may come before them. */
function findCommand({ commands }: Program, args: readonly string[]): [Command, string[]] | undefined {
  let start = 0;
  while (/^(-[cl]|--config-dir|--log-level)/.test(args[start] ?? ""))
    start += /^(-.|--[\w-]+)$/.test(args[start] ?? "") ? 2 : 1;
  for (const length of [2, 1]) {
    const name = args.slice(start, start + length).join(" ");
    const command = commands.find((one) => one.name === name);
    if (command) return [command, args.toSpliced(start, length)];
  }
  return undefined;
}

/** For words that name no command: help, the version, or an error with the nearest word. */
function explain(program: Program, args: readonly string[]): number {
  const root = parser(program.role, program.summary).version(
    versionLine(program.role),
    "--version",
    "Print the version",
  );
  root.helpCommand(false);
  for (const { name, saltName, summary } of program.commands) {
    if (!name) continue;
    const [first = "", second] = name.split(" ");
    const family = root.commands.find((one) => one.name() === first) ?? root.command(first).helpCommand(false);
    if (second && !family.description()) family.description(program.families?.[first] ?? "");
    (second ? family.command(second) : family).description(saltName ? `${summary} (${saltName})` : summary);
  }
  root.addHelpText("after", `\nEach has its own --help.`).parse(args, { from: "user" });
  return USAGE;
}

function report(name: string, error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE;
  const isExplained = error instanceof UserError || (codeOf(error) ?? "ERR_").match(/^E[A-Z0-9]+$/);
  process.stderr.write(`${name}: ${isExplained ? messageOf(error) : ((error as Error)?.stack ?? error)}\n`);
  return error instanceof ExitError ? error.status : 1;
}

/** `name` is the name that the program was started by. Sets the exit status, and returns it. */
export async function runProgram(program: Program, name: string, args: readonly string[]): Promise<number> {
  let status: number;
  try {
    const salt = program.commands.find(({ saltName }) => saltName === name);
    const found = salt ? undefined : findCommand(program, args);
    if (salt) status = await runCommand(program, salt, name, args);
    else if (found) status = await runCommand(program, found[0], `${program.role} ${found[0].name}`, found[1]);
    else status = explain(program, args);
  } catch (error) {
    status = report(name, error);
  }
  process.exitCode = status;
  return status;
}
