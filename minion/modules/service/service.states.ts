import { type Bound, flag, number, optional, unsupported } from "../../../shared/functions/args.ts";
import { change, defineState, type Plan, type StateContext, unchanged } from "../../../shared/functions/state.ts";
import { NOTES, name, no_block, runtime, sig, unmasking } from "./arguments.ts";
import { managerOf, systemdOf } from "./detect.ts";
import type { Action } from "./manager.ts";
import { withStability } from "./stability.ts";
import { needsEnabling, planService } from "./steps.ts";
import { Systemd } from "./systemd.ts";

const common = {
  name,
  enable: optional(flag("Whether it starts at boot. Default: as it is.")),
  sig,
  init_delay: optional(number("Seconds to wait after starting or stopping it, before it is checked.")),
  no_block,
  enabled: unsupported("write `enable`."),
};

const runningArguments = {
  ...common,
  ...unmasking,
  reload: optional(flag("When a watched state changes, reload it and do not restart it."), false),
  force: optional(flag("With `reload`: restart it if it cannot reload."), false),
  full_restart: optional(flag("When a watched state changes, stop it and then start it."), false),
  stable_for: optional(
    number("Succeed only once it has stayed up for this many seconds. A new process starts the count again."),
  ),
  stable_timeout: optional(number("Seconds to wait for that. Default: three times as long, and at least 60.")),
};

function refreshOf({ reload, force, full_restart }: Bound<typeof runningArguments>): Action {
  if (reload) return force ? "force-reload" : "reload";
  return full_restart ? "full-restart" : "restart";
}

export const running = defineState({
  summary: "Keep a service running, and restart or reload it when a watched state changes.",
  notes: `If systemd has not read a changed unit yet, it is told to. ${NOTES}`,
  args: runningArguments,
  async plan(args, context) {
    const isTriggered = Boolean(context.state.triggers?.length);
    const plan = await planService(args, context, true, (service) => {
      if (!service.running) return "start";
      // A state that changes gets no `onWatch`, and enabling the service must not cost it its restart.
      return needsEnabling(args, service) && isTriggered ? refreshOf(args) : undefined;
    });
    // `onWatch` follows, and it is the process after the restart that must last.
    return isTriggered && plan.kind !== "change" ? plan : withStability(plan, args, context);
  },
  async onWatch(args, context) {
    const plan = await planService(args, context, true, (service) => (service.running ? refreshOf(args) : "start"));
    return withStability(plan, args, context);
  },
});

const planDead = (args: Bound<typeof common>, context: StateContext): Promise<Plan> =>
  planService(args, context, false, (service) => (service.running ? "stop" : undefined));

export const dead = defineState({
  summary: "Keep a service stopped. One that is not installed counts as stopped.",
  notes: NOTES,
  args: common,
  plan: planDead,
  onWatch: planDead,
});

export const enabled = defineState({
  summary: "Have a service start at boot, whether or not it is running now.",
  notes: NOTES,
  args: { name, ...unmasking, enable: optional(flag("Allowed as True, which is what this state does anyway.")) },
  plan(args, context) {
    const plan = planService({ ...args, enable: true }, context, true);
    if (args.enable !== false) return plan;
    return plan.then((made) => ({ ...made, warnings: ["`enable: False` has no effect here. Use service.disabled."] }));
  },
});

export const disabled = defineState({
  summary: "Keep a service from starting at boot, whether or not it is running now.",
  notes: NOTES,
  args: { name },
  plan: (args, context) => planService({ ...args, enable: false }, context, false),
});

function planMask(service: string, masked: boolean, isRuntime: boolean, systemd: Systemd): Plan {
  const word = `${masked ? "masked" : "unmasked"}${isRuntime ? " until the next boot" : ""}`;
  if (systemd.isMasked(service, isRuntime) === masked) return unchanged(`The service ${service} is ${word}`);
  return change(
    { [isRuntime ? "runtime masked" : "masked"]: { old: !masked, new: masked } },
    async () => {
      await systemd.setMasked(service, masked, isRuntime);
      return { comment: `The service ${service} was ${word}` };
    },
    `The service ${service} would be ${word}`,
  );
}

export const masked = defineState({
  summary: "Keep a systemd unit from being started at all.",
  args: { name, runtime },
  plan: (args, context) => planMask(args.name, true, args.runtime, systemdOf(context)),
});

export const unmasked = defineState({
  summary: "Keep a systemd unit free of a mask.",
  args: { name, runtime },
  plan(args, context) {
    const manager = managerOf(context);
    if (manager instanceof Systemd) return planMask(args.name, false, args.runtime, manager);
    return unchanged(`${manager.name} has no masks`);
  },
});
