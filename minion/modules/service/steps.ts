// A service's state is a short list of steps: unmask it, start or stop it, enable or disable it.
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, deferred, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { unmaskings } from "./arguments.ts";
import { managerOf } from "./detect.ts";
import type { Action, Service, ServiceManager } from "./manager.ts";
import { Systemd } from "./systemd.ts";

export interface Wanted {
  readonly name: string;
  readonly enable?: boolean;
  readonly sig?: string;
  readonly init_delay?: number;
  readonly no_block?: boolean;
  readonly unmask?: boolean;
  readonly unmask_runtime?: boolean;
}

interface Step {
  /** Such as "started". */
  readonly done: string;
  /** What `changes` holds under the service's name if this is the last step. */
  readonly value: boolean;
  run(): Promise<void>;
}

const DONE: Record<Action, string> = {
  start: "started",
  stop: "stopped",
  restart: "restarted",
  reload: "reloaded",
  "force-reload": "reloaded by force",
  "full-restart": "stopped and started",
};

function acting(action: Action, wanted: Wanted, manager: ServiceManager, context: Context): Step {
  const { name, init_delay, no_block } = wanted;
  const shouldRun = action !== "stop";
  async function run(): Promise<void> {
    await manager.act(action, name, no_block);
    if (init_delay) await sleep(init_delay * 1000, undefined, { signal: context.job.signal });
    else if (no_block && manager instanceof Systemd) return;
    // A script's restart may return before the new process shows, so it is checked only after a delay.
    else if (action !== "start" && action !== "stop") return;
    if ((await manager.look(name, wanted.sig)).running === shouldRun) return;
    const advice = "See its log. If it only needs more time, give init_delay.";
    throw new UserError(
      `The service ${name} was ${DONE[action]}, and is ${shouldRun ? "not" : "still"} running. ${advice}`,
    );
  }
  return { done: DONE[action], value: shouldRun, run };
}

/** Whether it is to be enabled, or disabled, and is not. */
export const needsEnabling = ({ enable }: Wanted, service: Service): boolean =>
  enable !== undefined && enable !== service.enabled && !service.fixed;

function enabling(enable: boolean, name: string, manager: ServiceManager): Step {
  const done = enable ? "enabled" : "disabled";
  async function run(): Promise<void> {
    await manager.setEnabled(name, enable);
    if ((await manager.look(name)).enabled === enable) return;
    throw new UserError(`The service ${name} cannot be ${done}: ${manager.name} left it as it was.`);
  }
  return { done, value: true, run };
}

/** A service that fails to start is still enabled, so that it does not depend on the order of repairs. */
async function runSteps(name: string, steps: readonly Step[]): Promise<Report> {
  const [done, errors]: [Step[], string[]] = [[], []];
  for (const step of steps) {
    try {
      await step.run();
      done.push(step);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      errors.push(error.message);
    }
  }
  const last = done.at(-1);
  const said = last ? [`The service ${name} was ${done.map((step) => step.done).join(" and ")}`] : [];
  return {
    result: !errors.length,
    changes: last ? { [name]: last.value } : {},
    comment: [...errors, ...said].join("\n"),
  };
}

/** An earlier state of the run may still install it, so a dry run counts on that. */
function planMissing(name: string, isNeeded: boolean): Plan {
  const comment = `There is no service ${name}`;
  if (!isNeeded) return unchanged(comment);
  return change({}, () => ({ result: false, comment }), `${comment} yet. An earlier state would have to install it.`);
}

/** `choose` gives what is to be done to the service as it is. With `isNeeded`, it is a failure if there is none. */
export async function planService(
  wanted: Wanted,
  context: Context,
  isNeeded: boolean,
  choose: (service: Service) => Action | undefined = () => undefined,
): Promise<Plan> {
  const { name } = wanted;
  const manager = managerOf(context);
  const service = await manager.look(name, wanted.sig);
  if (!service.exists) return planMissing(name, isNeeded);
  const action = choose(service);
  const steps: Step[] = unmaskings(manager, wanted).map((run) => ({ done: "unmasked", value: true, run }));
  if (action && !manager.offline) steps.push(acting(action, wanted, manager, context));
  if (needsEnabling(wanted, service)) steps.push(enabling(!service.enabled, name, manager));
  const warnings =
    action && manager.offline ? [`${manager.name} is not running here, so ${name} is not ${DONE[action]}.`] : [];
  if (steps.length) {
    const comment = `The service ${name} would be ${steps.map((step) => step.done).join(" and ")}`;
    return { ...change({}, () => runSteps(name, steps), comment), warnings };
  }
  const comment = `The service ${name} is ${service.running ? "running" : "stopped"}, and ${service.enabled ? "enabled" : "not enabled"}`;
  if (!service.stale || !(manager instanceof Systemd)) return { ...unchanged(comment), warnings };
  const reload = async (): Promise<Report> => {
    await manager.reloadUnits();
    return { comment: `${comment}. systemd has read its changed unit.` };
  };
  return deferred(() => ({ result: true, comment }), reload);
}
