import { messageOf, UserError } from "../../errors.ts";
import { call } from "../../functions/call.ts";
import { journalOf } from "../../functions/journal.ts";
import { deferred, defineState, failed, type Report, type StateContext } from "../../functions/state.ts";
import { toDict } from "../../values/value.ts";
import { callOf } from "../calls.ts";
import { chooseMinions, describeTarget, targetOf } from "../on-minions.ts";
import { ROLLOUT_ARGS, type Settings, settingsOf } from "./arguments.ts";
import type { Balancer } from "./balancer.ts";
import { haproxy } from "./haproxy.ts";
import { type Ending, Rollout, type Standing } from "./rollout.ts";

const BALANCERS = { haproxy };

const HEADINGS: Readonly<Record<Standing["status"], string>> = {
  "left out": "LEFT OUT of the balancer",
  "rolled back": "Rolled back, and in service",
  "not drained": "Not drained, and in service as it was",
  "dry run failed": "Not touched, as its dry run failed",
  upgraded: "Upgraded",
  current: "Nothing to change",
  disabled: "Left alone, as it was disabled in the balancer",
  waiting: "Not touched",
};

/** A line for each kind of outcome; with `causes`, one for each node that failed. */
function describe({ nodes, stopped }: Ending, headings: typeof HEADINGS, causes: boolean): string[] {
  const lines = Object.entries(headings).flatMap(([status, heading]) => {
    const found = [...nodes].filter(([, standing]) => standing.status === status);
    if (causes && found.some(([, { cause }]) => cause))
      return found.map(([node, { cause }]) => `${heading}: ${node}: ${cause}`);
    return found.length ? `${heading}: ${found.map(([node]) => node).join(", ")}` : [];
  });
  return stopped && causes ? [stopped, ...lines] : lines;
}

function reportOf(ending: Ending, headings = HEADINGS): Report {
  const ret = new Map(
    [...ending.nodes].flatMap(([node, { results }]) => (results === undefined ? [] : [[node, results] as const])),
  );
  return {
    result: ending.succeeded,
    changes: ret.size ? { out: "highstate", ret } : {},
    comment: describe(ending, headings, true).join("\n"),
    extra: {
      nodes: new Map(
        [...ending.nodes].map(([node, { status }]) => [node, status === "waiting" ? "untouched" : status]),
      ),
    },
  };
}

async function prepare(settings: Settings, context: StateContext): Promise<{ rollout: Rollout; balancer: Balancer }> {
  const choose = async (key: string, named: Settings | Settings["balancer"]): Promise<string[]> => {
    const minions = await chooseMinions({ ...context, journal: journalOf(context).scope(key) }, targetOf(named));
    if (!minions.length) throw new UserError(`No minion matches the ${key}, ${describeTarget(targetOf(named))}.`);
    return minions;
  };
  const nodes = await choose("target", settings);
  const balancer = BALANCERS[settings.balancer.type](await choose("balancer", settings.balancer), settings);
  return { rollout: new Rollout(journalOf(context), nodes, balancer, settings), balancer };
}

async function predict(settings: Settings, context: StateContext): Promise<Report> {
  const ending = await (await prepare(settings, context)).rollout.survey(context);
  const wouldChange = [...ending.nodes.values()].some(({ status }) => status === "waiting");
  const report = reportOf(ending, { ...HEADINGS, waiting: "Would be drained, changed, checked and restored" });
  return { ...report, result: ending.succeeded && (wouldChange ? null : true), extra: {} };
}

/** The message holds names and outcomes only: a cause is a minion's text, and may be markup or hold a secret. */
async function notify(settings: Settings, ending: Ending, context: StateContext): Promise<string[]> {
  const hadFailures = !ending.succeeded || [...ending.nodes.values()].some(({ cause }) => cause);
  if (!settings.notify || (settings.notify.when === "failure" && !hadFailures)) return [];
  const head = `Rollout '${settings.name}' ${ending.succeeded ? "succeeded" : "failed"} (run ${context.job.jid}).`;
  const message = [head, ...describe(ending, HEADINGS, false)].join("\n");
  const {
    function: name,
    args,
    kwargs,
  } = callOf(settings.notify.function, settings.notify.arg, settings.notify.kwarg, toDict({ message }));
  const sent = journalOf(context).step("notify", async () => void (await call(context, name, args, kwargs)));
  return sent.then(
    () => [],
    (error) => [`The notification failed: ${messageOf(error)}`],
  );
}

async function apply(settings: Settings, context: StateContext): Promise<Report> {
  const roll = async (): Promise<Ending> => {
    const { rollout, balancer } = await prepare(settings, context);
    const locks = [settings.lock ?? [], balancer.lock].flat();
    const under = ([lock, ...rest]: string[], inner: StateContext): Promise<Ending> =>
      lock === undefined
        ? rollout.run(inner)
        : journalOf(inner).locked(lock, (journal) => under(rest, { ...inner, journal }));
    return under(locks, context);
  };
  const ending = await roll().catch(
    (error): Ending => ({ nodes: new Map(), stopped: messageOf(error), succeeded: false }),
  );
  const warnings = await notify(settings, ending, context);
  return { ...reportOf(ending), warnings: warnings.length ? warnings : undefined };
}

export const rollout = defineState({
  summary: "Apply states to the nodes behind a balancer, a few at a time: drain, apply, check, restore.",
  notes: "docs/orchestration.md describes it. Its result has `nodes`, with each node's outcome.",
  args: ROLLOUT_ARGS,
  aliases: { expr_form: "tgt_type" },
  idempotent: true,
  async plan(args, context) {
    if (!context.fleet) return failed("A rollout needs a master. Run it with `master orch`.");
    const settings = settingsOf(args);
    if (settings.notify) await context.functions.get(settings.notify.function);
    return deferred(
      () => predict(settings, context),
      (applying) => apply(settings, applying),
    );
  },
});
