import { optional } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import type { Data } from "../../../shared/values/value.ts";
import { absolutePath } from "../file/paths.ts";
import { NOTES, name, no_block, runtime, sig, unmasking, unmaskings } from "./arguments.ts";
import { managerOf, systemdOf } from "./detect.ts";
import type { Action, Service } from "./manager.ts";

const root = optional(absolutePath("Work on the systemd units of the system whose files are in this folder."));

const acting = (action: Action, summary: string): FunctionDefinition =>
  defineFunction({
    summary,
    notes: `If systemd has not read a changed unit yet, it is told to first. ${NOTES}`,
    args: { name, no_block, ...unmasking },
    async run(args, context) {
      const manager = managerOf(context);
      for (const unmask of unmaskings(manager, args)) await unmask();
      await manager.act(action, args.name, args.no_block);
      return true;
    },
  });

export const start = acting("start", "Start a service.");
export const stop = acting("stop", "Stop a service.");
export const restart = acting("restart", "Restart a service.");
export const full_restart = acting("full-restart", "Stop a service, and then start it.");
export const reload = acting("reload", "Have a service read its configuration again.");
export const force_reload = acting("force-reload", "Reload a service, or restart it if it cannot reload.");

const asking = (summary: string, answer: (service: Service) => boolean): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { name, root },
    run: async (args, context) => answer(await managerOf(context, args.root).look(args.name)),
  });

export const available = asking("Whether there is such a service.", ({ exists }) => exists);
export const missing = asking("Whether there is no such service.", ({ exists }) => !exists);
export const enabled = asking("Whether a service starts at boot.", (service) => service.enabled);
export const disabled = asking("Whether a service does not start at boot.", (service) => !service.enabled);

export const status = defineFunction({
  summary: "Whether a service is running. For a glob, a mapping with each service that it matches.",
  effect: "reads",
  args: { name, sig },
  async run(args, context) {
    const manager = managerOf(context);
    if (!/[*?]|\[.+\]/.test(args.name)) return (await manager.look(args.name, args.sig)).running;
    const found = new Map<string, boolean>();
    for (const one of await manager.list("all")) {
      if (fnmatch(one, args.name)) found.set(one, (await manager.look(one)).running);
    }
    return found;
  },
});

export const enable = defineFunction({
  summary: "Have a service start at boot.",
  effect: "idempotent",
  args: { name, no_block, ...unmasking, root },
  async run(args, context) {
    const manager = managerOf(context, args.root);
    for (const unmask of unmaskings(manager, args)) await unmask();
    await manager.setEnabled(args.name, true);
    return true;
  },
});

export const disable = defineFunction({
  summary: "Keep a service from starting at boot.",
  effect: "idempotent",
  args: { name, no_block, root },
  async run(args, context) {
    await managerOf(context, args.root).setEnabled(args.name, false);
    return true;
  },
});

const listing = (which: "all" | "enabled" | "disabled" | "running", summary: string): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { root },
    run: (args, context) => managerOf(context, args.root).list(which),
  });

export const get_all = listing("all", "List the services.");
export const get_enabled = listing("enabled", "List the services that start at boot.");
export const get_disabled = listing("disabled", "List the services that do not start at boot.");
export const get_running = listing("running", "List the services that are running.");

export const get_static = defineFunction({
  summary: "List systemd's units that can be neither enabled nor disabled.",
  effect: "reads",
  args: { root },
  run: (args, context) => systemdOf(context, args.root).list("static"),
});

const masking = (masked: boolean, summary: string): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "idempotent",
    args: { name, runtime, root },
    async run(args, context) {
      await systemdOf(context, args.root).setMasked(args.name, masked, args.runtime);
      return true;
    },
  });

export const mask = masking(true, "Keep a systemd unit from being started at all.");
export const unmask = masking(false, "Remove a systemd unit's mask.");

export const masked = defineFunction({
  summary: "Whether a systemd unit is masked.",
  effect: "reads",
  args: { name, runtime, root },
  run: (args, context) => systemdOf(context, args.root).isMasked(args.name, args.runtime),
});

function readProperty(key: string, value: string): Data {
  if (["Before", "After", "Wants"].includes(key)) return value.split(" ").filter(Boolean);
  if (!value.startsWith("{ ")) return value;
  const fields = value.slice(2, -2).split(" ; ");
  return new Map(fields.map((field) => [field.replace(/=.*/, ""), field.replace(/^[^=]*=/, "")]));
}

export const show = defineFunction({
  summary: "A systemd unit's properties.",
  notes: NOTES,
  effect: "reads",
  args: { name },
  async run(args, context) {
    const properties = await systemdOf(context).properties(args.name);
    return new Map([...properties].map(([key, value]) => [key, readProperty(key, value)]));
  },
});

export const systemctl_reload = defineFunction({
  summary: "Have systemd read its units again.",
  effect: "idempotent",
  args: {},
  async run(_args, context) {
    await systemdOf(context).reloadUnits();
    return true;
  },
});

export const offline = defineFunction({
  summary: "Whether the service manager is installed and not running, as while an image is built.",
  effect: "reads",
  args: {},
  run: (_args, context) => managerOf(context).offline === true,
});
