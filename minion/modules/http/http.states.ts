import { type Bound, listOf, number, oneOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, failed, type Plan, type Report } from "../../../shared/functions/state.ts";
import { poll } from "../../../shared/host/poll.ts";
import { compileRegex } from "../../../shared/values/regex.ts";
import { repr, str } from "../../../shared/values/repr.ts";
import { type Answer, ask, requestArguments, waitArguments } from "./query.ts";

const checkArguments = {
  name: text("The address."),
  match: optional(text("What the body must hold.")),
  match_type: optional(oneOf(["string", "pcre"], "Whether `match` is text or a regular expression."), "string"),
  status: optional(listOf(text(), "The status that it must have, or a list of good ones.")),
  status_type: optional(oneOf(["string", "pcre", "list"], "With `pcre`, `status` is a regular expression."), "string"),
  ...requestArguments,
};

type Check = Bound<typeof checkArguments> & { wait_for?: number; request_interval: number };

/** What is wrong with an answer, or undefined. */
function fault({ status = 0, error, text: body = "" }: Answer, check: Check): string | undefined {
  if (status === 0) return error;
  const fits = (wanted: string): boolean =>
    check.status_type === "pcre" ? compileRegex(wanted).search(String(status)) !== null : wanted === String(status);
  if (check.status ? !check.status.some(fits) : error) {
    return `The status is ${status}${check.status ? `, not ${check.status.join(" or ")}` : ""}.`;
  }
  if (check.match === undefined) return undefined;
  const found =
    check.match_type === "pcre" ? compileRegex(check.match).search(str(body)) : str(body).includes(check.match);
  return found ? undefined : `The body does not match ${repr(check.match)}.`;
}

async function verdict(check: Check, context: Context): Promise<Report> {
  const seconds = check.wait_for ?? 0;
  const timeout = check.timeout ?? (check.opts || !seconds ? undefined : Math.min(60, Math.max(seconds, 1)));
  const look = (): Promise<Answer> => ask(check.name, { ...check, timeout, text: true }, context);
  const patience = { seconds, intervalSeconds: check.request_interval, signal: context.job.signal };
  const data = await poll(look, (answer) => !fault(answer, check), patience);
  const wrong = fault(data, check);
  const good = `The status is ${data.status}${check.match === undefined ? "" : `, and the body matches ${repr(check.match)}`}.`;
  return {
    result: !wrong,
    comment: wrong ? `${wrong}${seconds ? ` Tried for ${seconds} s.` : ""}` : good,
    extra: { data },
  };
}

/** The request is the apply: it may be a POST, and what it checks may be true only once earlier states have run. */
function planCheck(check: Check): Plan {
  if (check.match === undefined && !check.status)
    return failed("Give 'match' or 'status', to say what a good answer is.");
  return change({}, (context) => verdict(check, context), "The request would be made.");
}

export const query = defineState({
  summary: "Make an HTTP request, and fail unless the answer has a status or holds a text.",
  notes: "A dry run makes no request.",
  args: { ...checkArguments, ...waitArguments, wait_for: optional(number("Seconds to keep trying.")) },
  plan: planCheck,
});

export const wait_for_successful_query = defineState({
  summary: "Make an HTTP request until the answer has a status or holds a text.",
  notes: "A dry run makes no request.",
  idempotent: true,
  args: { ...checkArguments, ...waitArguments },
  plan: planCheck,
});
