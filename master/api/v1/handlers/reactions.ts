import { NotAllowed, type Principal } from "../../../access/access.ts";
import type { ReactionSummary } from "../../../reactor/reaction.ts";
import { reactorOf } from "../../../reactor/reactor.ts";
import { shown } from "../../../reactor/shown.ts";
import { answerWith, type Handler, page } from "../handler.ts";
import type { Reaction } from "../shapes/jobs.ts";
import { eventViewer } from "../views/event.ts";
import { Mask } from "../views/mask.ts";
import { targetView } from "../views/results.ts";

const summaryOf = ({ id, tag, sender, source, status, started, ended }: ReactionSummary): Reaction => ({
  ...{ id, tag, sender, source },
  ...{ status, started, ended },
});

function requireReader({ seesAll }: Principal): void {
  if (!seesAll) throw new NotAllowed("To read reactions you need '@jobs' or '@runner', and no limit to some minions.");
}

export const listReactions: Handler<"listReactions"> = async ({ master, principal, query }) => {
  requireReader(principal);
  const { limit, cursor, tag, status } = query;
  const found = await reactorOf(master).records.list({ limit: limit + 1, before: cursor, tag, status });
  return page(found.reverse().map(summaryOf), limit, ({ id }) => id);
};

export const getReaction: Handler<"getReaction"> = async ({ master, principal, id }) => {
  requireReader(principal);
  const stored = await reactorOf(master).records.get(id).catch(answerWith(404, "There is no reaction"));
  const { event, plan, actions } = await shown(stored, master);
  // A reaction often hands on what its event holds.
  const mask = new Mask().knowing(event.data);
  const masked = (lines: readonly string[] = []): string[] => lines.map((line) => mask.text(line));
  return {
    reaction: summaryOf(stored),
    event: await eventViewer(master)(event),
    errors: masked(plan?.errors),
    warnings: masked(plan?.warnings),
    actions: actions.map(({ call, target, comment, ...action }) => ({
      ...action,
      call: mask.call(call),
      target: target && targetView(target),
      comment: mask.maybe(comment),
    })),
  };
};
