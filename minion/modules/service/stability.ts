// `stable_for`: a service that keeps crashing and being started again is "running" at almost any one look.
import { type Apply, deferred, type Plan, type Report, type StateContext } from "../../../shared/functions/state.ts";
import { poll } from "../../../shared/host/poll.ts";
import { managerOf } from "./detect.ts";

interface Stability {
  readonly name: string;
  readonly sig?: string;
  readonly stable_for?: number;
  readonly stable_timeout?: number;
}

const LOOK_SECONDS = 0.2;

async function waitUntilStable(
  { name, sig, stable_for = 0, stable_timeout }: Stability,
  context: StateContext,
): Promise<Report> {
  const manager = managerOf(context);
  const seen: { pid?: number; since?: number; breaks: number } = { breaks: 0 };
  const upFor = async (): Promise<number> => {
    const [{ running }, pid] = [await manager.look(name, sig), await manager.mainPid(name, sig)];
    if (seen.since !== undefined && (!running || pid !== seen.pid))
      Object.assign(seen, { since: undefined, breaks: seen.breaks + 1 });
    if (!running) return -1;
    Object.assign(seen, { pid, since: seen.since ?? performance.now() });
    return (performance.now() - (seen.since ?? 0)) / 1000;
  };
  const seconds = stable_timeout ?? Math.max(60, 3 * stable_for);
  const up = await poll(upFor, (time) => time >= stable_for, {
    seconds,
    intervalSeconds: LOOK_SECONDS,
    signal: context.job.signal,
  });
  if (up < stable_for) {
    return {
      result: false,
      comment: `In ${seconds} s it never stayed up for ${stable_for} s: it stopped or got a new process ${seen.breaks} times.`,
    };
  }
  const blind = `Its process was not found, so a restart between two looks would be missed. Give sig.`;
  return { comment: `It stayed up for ${stable_for} s.`, warnings: seen.pid === undefined ? [blind] : undefined };
}

/** The plan, followed in a real run by the wait. */
export function withStability(plan: Plan, args: Stability, context: StateContext): Plan {
  if (!args.stable_for || plan.kind === "failed" || managerOf(context).offline) return plan;
  const apply: Apply = async (applying) => {
    const done = ("apply" in plan && (await plan.apply(applying))) || { comment: plan.comment };
    if (done.result === false) return done;
    const stable = await waitUntilStable(args, applying);
    return { ...done, ...stable, comment: `${done.comment}. ${stable.comment}` };
  };
  return "apply" in plan ? { ...plan, apply } : deferred(() => ({ result: true, comment: plan.comment }), apply);
}
