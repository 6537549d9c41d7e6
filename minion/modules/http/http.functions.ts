import { flag, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction, type WithStatus, withStatus } from "../../../shared/functions/function.ts";
import { poll } from "../../../shared/host/poll.ts";
import { type Answer, ask, requestArguments, waitArguments } from "./query.ts";

const url = text("The address.");
const status = optional(flag("Give the status."), false);
const notes = "A request that fails gives `error` and a non-zero exit status.";

function shown(answer: Answer, withItsStatus: boolean): Answer | WithStatus {
  const value = withItsStatus || (answer.error && answer.status) ? answer : { ...answer, status: undefined };
  return answer.error ? withStatus(value, 1) : value;
}

export const query = defineFunction({
  summary: "Make an HTTP request, and give its `body`.",
  notes,
  args: { url, ...requestArguments, status },
  run: async (args, context) => shown(await ask(args.url, args, context), args.status),
});

export const wait_for_successful_query = defineFunction({
  summary: "Make an HTTP request until it succeeds.",
  notes,
  args: { url, ...waitArguments, ...requestArguments, status },
  async run(args, context) {
    const patience = { seconds: args.wait_for, intervalSeconds: args.request_interval, signal: context.job.signal };
    const timeout = args.timeout ?? (args.opts ? undefined : Math.min(60, Math.max(args.wait_for, 1)));
    const answer = await poll(
      () => ask(args.url, { ...args, timeout }, context),
      ({ error }) => !error,
      patience,
    );
    return shown(answer, args.status);
  },
});
