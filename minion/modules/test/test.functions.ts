// Functions for trying out the line to a minion, arguments and failures.
import { optionsDict } from "../../../shared/config/options-dict.ts";
import { UserError } from "../../../shared/errors.ts";
import {
  anyValue,
  flag,
  integer,
  keywords,
  listOf,
  number,
  optional,
  rest,
  text,
} from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { sleepUntil } from "../../../shared/functions/journal.ts";
import { repr, str } from "../../../shared/values/repr.ts";
import { float, int, truthy, tuple, typeName, type Value } from "../../../shared/values/value.ts";

const QUICK = { inline: true, effect: "reads" } as const;
const ANY = { args: rest(anyValue("Any values.")), kwargs: keywords("Any keyword arguments.") };

export const ping = defineFunction({ summary: "Answer True.", ...QUICK, args: {}, run: () => true });

const yes = defineFunction({ summary: "Give True.", ...QUICK, args: {}, run: () => true });
const no = defineFunction({ summary: "Give False.", ...QUICK, args: {}, run: () => false });

export const echo = defineFunction({
  summary: "Give back a value.",
  ...QUICK,
  args: { text: anyValue("The value.") },
  run: ({ text }) => text,
});

export const outputter = defineFunction({
  summary: "Give back a value, to see how it is printed.",
  ...QUICK,
  args: { data: anyValue("The value.") },
  run: ({ data }) => data,
});

export const arg = defineFunction({
  summary: "Give back the positional and keyword arguments.",
  ...QUICK,
  args: ANY,
  run: ({ args, kwargs }) => ({ args: tuple(args), kwargs }),
});

export const kwarg = defineFunction({
  summary: "Give back the keyword arguments.",
  ...QUICK,
  args: { kwargs: ANY.kwargs },
  run: ({ kwargs }) => kwargs,
});

const classOf = (value: Value): string => `<class '${typeName(value)}'>`;

export const arg_type = defineFunction({
  summary: "The Python type of each argument.",
  ...QUICK,
  args: ANY,
  run: ({ args, kwargs }) => ({
    args: args.map(classOf),
    kwargs: new Map([...kwargs].map(([key, value]) => [key, classOf(value)])),
  }),
});

export const arg_repr = defineFunction({
  summary: "The arguments as Python would print them.",
  ...QUICK,
  args: ANY,
  run: ({ args, kwargs }) => ({ args: repr(tuple(args)), kwargs: repr(kwargs) }),
});

async function pause(seconds: number, { job }: Context): Promise<boolean> {
  await sleepUntil(Date.now() + seconds * 1000, job.signal);
  job.signal.throwIfAborted();
  return true;
}

export const sleep = defineFunction({
  summary: "Wait, then give True.",
  effect: "reads",
  args: { length: number("Seconds.") },
  run: ({ length }, context) => pause(length, context),
});

export const rand_sleep = defineFunction({
  summary: "Wait a random number of whole seconds, then give True.",
  effect: "reads",
  args: { max: optional(integer("The most seconds."), 60) },
  run: ({ max }, context) => pause(Math.floor(Math.random() * (max + 1)), context),
});

export const version = defineFunction({
  summary: "The version of Salt that this minion stands in for. The grain `saltern_version` has its own.",
  ...QUICK,
  args: {},
  run: (_args, { grains }) => grains.get("saltversion"),
});

function versionsOf({ grains }: Context): Record<string, Record<string, string>> {
  const grain = (name: string): string => str(grains.get(name) ?? "");
  return {
    "Salt Version": { Salt: grain("saltversion"), Saltern: grain("saltern_version") },
    "Dependency Versions": { "Node.js": process.versions.node, OpenSSL: process.versions.openssl },
    "System Versions": {
      dist: `${grain("os")} ${grain("osrelease")}`,
      machine: grain("cpuarch"),
      release: grain("kernelrelease"),
      system: grain("kernel"),
    },
  };
}

export const versions_information = defineFunction({
  summary: "The versions of this program, its runtime and the system.",
  ...QUICK,
  args: {},
  run: (_args, context) => versionsOf(context),
});

export const versions_report = defineFunction({
  summary: "`test.versions_information` as text.",
  ...QUICK,
  args: {},
  run: (_args, context) =>
    Object.entries(versionsOf(context))
      .map(([title, rows]) =>
        [`${title}:`, ...Object.entries(rows).map(([key, value]) => `${key.padStart(14)}: ${value}`)].join("\n"),
      )
      .join("\n\n"),
});

export const conf_test = defineFunction({
  summary: "The value of the option `test.foo`.",
  effect: "reads",
  args: {},
  run: (_args, context) => call(context, "config.option", ["test.foo"], { default: "unconfigured" }),
});

export const get_opts = defineFunction({
  summary: "This minion's options.",
  effect: "reads",
  args: {},
  run: (_args, { config }) => optionsDict(config),
});

export const opts_pkg = defineFunction({
  summary: "This minion's options, with its grains.",
  effect: "reads",
  args: {},
  run: (_args, { config, grains }) => new Map(optionsDict(config)).set("grains", grains),
});

export const cross_test = defineFunction({
  summary: "Call another function.",
  args: { func: text("Its name."), args: optional(listOf(anyValue(), "Its positional arguments."), []) },
  run: ({ func, args }, context) => call(context, func, args),
});

const attempt = defineFunction({
  summary: "Call another function, and give None if it fails.",
  args: {
    module: text("Its name."),
    return_try_exception: optional(flag("Give the error's message in place of None."), false),
    kwargs: keywords("Its arguments."),
  },
  run: ({ module, return_try_exception, kwargs }, context) =>
    call(context, module, [], kwargs).catch((error: Error) => (return_try_exception ? error.message : null)),
});

const secondsSince = (start: number): Value => float((performance.now() - start) / 1000);

export const fib = defineFunction({
  summary: "A Fibonacci number, and the seconds that it took.",
  effect: "reads",
  args: { num: integer("Which one.") },
  run({ num }) {
    if (num < 0) throw new UserError("'num' must not be negative.");
    const start = performance.now();
    let [current, next] = [0n, 1n];
    for (let step = 0; step < num; step++) [current, next] = [next, current + next];
    return tuple([int(current), secondsSince(start)]);
  },
});

export const collatz = defineFunction({
  summary: "The Collatz sequence from a number down to 2, and the seconds that it took.",
  effect: "reads",
  args: { start: integer("The first number.") },
  run({ start }) {
    if (start < 1) throw new UserError("'start' must be at least 1.");
    const [began, steps] = [performance.now(), [] as Value[]];
    for (let n = BigInt(start); n !== 1n; n = n % 2n ? n * 3n + 1n : n / 2n) steps.push(int(n));
    return tuple([steps, secondsSince(began)]);
  },
});

export const random_hash = defineFunction({
  summary: "The hash of a random number.",
  effect: "reads",
  args: {
    size: optional(integer("The greatest number."), 9999999999),
    hash_type: optional(text("The algorithm. Default: the option `hash_type`.")),
  },
  async run({ size, hash_type }, { config }) {
    const { createHash, getHashes, randomInt } = await import("node:crypto");
    const algorithm = hash_type ?? str(optionsDict(config).get("hash_type") ?? "sha256");
    if (!getHashes().includes(algorithm)) throw new UserError(`There is no hash type '${algorithm}'.`);
    return createHash(algorithm)
      .update(String(randomInt(size + 1)))
      .digest("hex");
  },
});

export const retcode = defineFunction({
  summary: "Give True, with an exit status.",
  ...QUICK,
  args: { code: optional(integer("The status."), 42) },
  run: ({ code }) => withStatus(true, code),
});

export const exception = defineFunction({
  summary: "Fail with a message.",
  ...QUICK,
  args: { message: optional(text("The message."), "Test Exception") },
  run({ message }) {
    throw new UserError(message);
  },
});

export const raise_exception = defineFunction({
  summary: "Fail as a Python exception of some name would. Gives False if the name is no exception's.",
  ...QUICK,
  args: { name: text("Such as `ValueError`."), args: rest(anyValue("The parts of its message.")) },
  run({ name, args }) {
    if (!/(Error|Exception|Warning|Exit|Interrupt|Iteration)$/.test(name)) return false;
    throw new UserError(`${name}: ${args.map(str).join(", ")}`);
  },
});

export const assertion = defineFunction({
  summary: "Fail unless a value is true.",
  ...QUICK,
  args: { assertion: anyValue("The value.") },
  run({ assertion }) {
    if (!truthy(assertion)) throw new UserError(`AssertionError: ${repr(assertion)} is not true.`);
  },
});

export const provider = defineFunction({
  summary: "A module's name if this minion has it, and else nothing.",
  effect: "reads",
  args: { module: text("The module.") },
  run: ({ module }, { functions }) => (functions.modules.includes(module) ? module : ""),
});

export const providers = defineFunction({
  summary: "Each module of this minion, under its own name: none stands in for another.",
  effect: "reads",
  args: {},
  run: (_args, { functions }) => new Map(functions.modules.map((name) => [name, name])),
});

export {
  arg as arg_clean,
  attempt as try,
  no as false,
  random_hash as rand_str,
  versions_report as versions,
  yes as true,
};
