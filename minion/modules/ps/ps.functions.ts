import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, UserError } from "../../../shared/errors.ts";
import { flag, integer, kind, listOf, number, oneOf, optional, readAs, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { linesOf, toolOutput, wordsOf } from "../../../shared/functions/tool.ts";
import { compileRegex } from "../../../shared/values/regex.ts";
import { ATTRIBUTES, type Attribute, memoryOf, startOf, timesOf } from "./attributes.ts";
import { allProcesses, Process, processIds } from "./process.ts";

/** To the kernel, 0 and negative numbers mean whole groups of processes. */
const processId = kind("a process id above 0", (value) => {
  const pid = readAs(integer(), value);
  return pid !== undefined && pid > 0 && pid < 2 ** 31 ? pid : undefined;
});

const signal = optional(integer("The signal's number."), 15);
const user = optional(text("Only this user's processes."));
const full = optional(flag("Look in the whole command line, not only the name."), false);

function send(pid: number, number: number): boolean {
  try {
    return process.kill(pid, number);
  } catch (error) {
    if (codeOf(error) === "ESRCH") return false;
    throw new UserError(`Cannot send signal ${number} to process ${pid}: ${messageOf(error)}`);
  }
}

/** The process that asks is never among them, though its command line holds the pattern. */
const matching = (matches: (text: string) => unknown, args: { user?: string; full: boolean }): number[] =>
  allProcesses()
    .filter((one) => one.pid !== process.pid && matches(args.full ? one.cmdline.join(" ") : one.name))
    .filter((one) => args.user === undefined || one.user === args.user)
    .map(({ pid }) => pid);

export const get_pid_list = defineFunction({
  summary: "The ids of all processes.",
  effect: "reads",
  args: {},
  run: processIds,
});

export const pgrep = defineFunction({
  summary: "The ids of the processes that match, or None.",
  effect: "reads",
  args: {
    pattern: text("A part of the name."),
    user,
    full,
    pattern_is_regex: optional(flag("Take the pattern as a regular expression."), false),
  },
  run({ pattern, pattern_is_regex, ...args }) {
    const regex = pattern_is_regex ? compileRegex(pattern) : undefined;
    const found = matching((name) => (regex ? regex.search(name) : name.includes(pattern)), args);
    return found.length ? found : null;
  },
});

export const pkill = defineFunction({
  summary: "Signal the processes that match. Gives their ids as `killed`, or None.",
  args: { pattern: text("A part of the name."), user, signal, full },
  run({ pattern, signal, ...args }) {
    if (!pattern && !args.user) throw new UserError("An empty pattern matches every process. Give one, or a user.");
    const killed = matching((name) => name.includes(pattern), args).filter((pid) => send(pid, signal));
    return killed.length ? { killed } : null;
  },
});

export const kill_pid = defineFunction({
  summary: "Signal a process. False if there is none.",
  args: { pid: processId("Its id."), signal },
  run: ({ pid, signal }) => send(pid, signal),
});

const attributes = Object.keys(ATTRIBUTES) as Attribute[];

export const proc_info = defineFunction({
  summary: "What is known of a process.",
  notes: "A process's environment often holds secrets, so `environ` is given only when `attrs` names it.",
  effect: "reads",
  args: { pid: processId("Its id."), attrs: optional(listOf(oneOf(attributes), "What to tell."), []) },
  run({ pid, attrs }) {
    const found = Process.read(pid);
    if (!found) throw new UserError(`There is no process ${pid}.`);
    const wanted = attrs.length ? attrs : attributes.filter((name) => name !== "environ");
    return new Map(wanted.map((name) => [name, ATTRIBUTES[name](found)]));
  },
});

export const status = defineFunction({
  summary: "The `pid` and `name` of each process in a state.",
  effect: "reads",
  args: { status: text("Such as running, sleeping, disk-sleep, stopped, idle or zombie.") },
  run: ({ status }) => allProcesses().flatMap((one) => (one.status === status ? { pid: one.pid, name: one.name } : [])),
});

export const top = defineFunction({
  summary: "The processes that use the most processor time.",
  effect: "reads",
  args: { num_processes: optional(integer("How many."), 5), interval: optional(number("Seconds to watch for."), 3) },
  async run({ num_processes, interval }, { job }) {
    const before = new Map(allProcesses().map(({ pid, ticks }) => [pid, ticks]));
    await sleep(interval * 1000, undefined, { signal: job.signal });
    const used = ({ pid, ticks }: Process): number => ticks - (before.get(pid) ?? 0);
    const busiest = allProcesses().sort((a, b) => used(b) - used(a));
    return busiest.slice(0, num_processes).map((one) => ({
      cmd: one.cmdline.length ? one.cmdline : one.name,
      user: one.user,
      status: one.status,
      pid: one.pid,
      create_time: startOf(one),
      cpu: timesOf(one),
      mem: memoryOf(one),
    }));
  },
});

const printed = async (context: Context, ...argv: string[]): Promise<string[]> =>
  linesOf(await toolOutput(context, argv));

export const psaux = defineFunction({
  summary: "The pattern, the lines of `ps aux` that match it, and how many they are.",
  effect: "reads",
  args: { name: text("A regular expression.") },
  async run({ name }, context) {
    const pattern = compileRegex(name);
    const isOwn = (line: string): boolean => wordsOf(line)[1] === String(process.pid) || line.includes(" ps.psaux ");
    const found = (await printed(context, "ps", "auxww")).filter((line) => pattern.search(line) && !isOwn(line));
    // Scripts read this text, so it is spelt as Salt spells it.
    return [name, found, `${found.length} occurence(s).`];
  },
});

const socketLines = (...argv: string[]): FunctionDefinition =>
  defineFunction({
    summary: `A text, and the lines of \`${argv.join(" ")}\` that hold it.`,
    effect: "reads",
    args: { name: text("The text, such as a program's name.") },
    run: async ({ name }, context) => [name, (await printed(context, ...argv)).filter((line) => line.includes(name))],
  });

export const netstat = socketLines("netstat", "-nap");
export const ss = socketLines("ss", "-neap");
