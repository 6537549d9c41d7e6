import { UserError } from "../../../shared/errors.ts";
import { kind, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { which } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";

const notes =
  "The command runs once the job has ended and its answer is safe, so a state run that calls this finishes first. " +
  "If the command then fails, the minion's log says so. Tested with a stand-in for the command.";

const time = kind("a number of minutes, a time such as '23:30', or now", (value) => {
  const written = str(value);
  if (/^\+?\d+$/.test(written)) return Number(written) ? `+${Number(written)}` : "now";
  return /^(now|([01]?\d|2[0-3]):[0-5]\d)$/.test(written) ? written : undefined;
});

const at_time = optional(time("In this many minutes, or at this time of day."), "now");

function afterAnswering([program = "", ...words]: string[], { job, exec }: Context): string {
  const found = which(program);
  if (!found) throw new UserError(`The program '${program}' is not installed, or not on PATH.`);
  job.afterwards(async () => void (await exec([found, ...words], { check: true })));
  return `'${[program, ...words].join(" ")}' runs once this answer is delivered.`;
}

export const reboot = defineFunction({
  summary: "Reboot the machine, after answering.",
  notes,
  args: { at_time },
  run: (args, context) => afterAnswering(["shutdown", "-r", args.at_time], context),
});

export const shutdown = defineFunction({
  summary: "Shut the machine down, after answering.",
  notes,
  args: { at_time },
  run: (args, context) => afterAnswering(["shutdown", "-h", args.at_time], context),
});

export const poweroff = defineFunction({
  summary: "Turn the machine off, after answering.",
  notes,
  args: {},
  run: (_args, context) => afterAnswering(["poweroff"], context),
});

export const halt = defineFunction({
  summary: "Halt the machine, after answering.",
  notes,
  args: {},
  run: (_args, context) => afterAnswering(["halt"], context),
});
