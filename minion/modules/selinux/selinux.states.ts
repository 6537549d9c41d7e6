import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { ownFolder } from "../../../shared/config/config.ts";
import { UserError } from "../../../shared/errors.ts";
import { fetchSource } from "../../../shared/files/source.ts";
import { flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { planStages, type Stage } from "../../../shared/functions/stages.ts";
import { type Apply, change, defineState, type Plan, unchanged } from "../../../shared/functions/state.ts";
import { awaiting, operand, withoutTool } from "../../../shared/functions/tool.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { textOf } from "../../grains/system.ts";
import {
  anyMode,
  booleans,
  modeAtBoot,
  modeInForce,
  notes,
  onOrOff,
  policyModules,
  semodule,
  setBooleans,
  setMode,
} from "./policy.ts";

export const mode = defineState({
  summary: "Keep SELinux in a mode, now and for later boots.",
  notes,
  idempotent: true,
  args: { name: anyMode("The mode.") },
  plan({ name }) {
    const [now, atBoot] = [modeInForce(), modeAtBoot()];
    const isReached = now === name || (name === "Disabled" && now === "Permissive");
    const later = now === name ? "" : ". It is turned off at the next boot";
    // A machine with no policy has no file to say that SELinux is off.
    if (isReached && (atBoot ?? (now === "Disabled" ? now : undefined)) === name)
      return unchanged(`SELinux is ${now}${later}`);
    const old = now === name ? (atBoot ?? null) : now;
    const apply: Apply = async (context) => {
      await setMode(context, name);
      if (now !== "Disabled" || name === now)
        return { changes: { old, new: modeInForce() }, comment: `SELinux was set to ${name}` };
      const changes = atBoot === name ? {} : { old: atBoot ?? null, new: name };
      return { result: false, changes, comment: `SELinux is off. It will be ${name} after a reboot` };
    };
    return change({ old, new: name }, apply, `SELinux would be set to ${name}`);
  },
});

export const boolean = defineState({
  summary: "Keep an SELinux boolean on or off.",
  notes,
  idempotent: true,
  args: {
    name: operand("The boolean."),
    value: onOrOff("Its value."),
    persist: optional(flag("For later boots too."), false),
  },
  async plan({ name, value, persist }, context) {
    const missing = withoutTool("semanage");
    if (missing) return missing;
    const found = (await booleans(context)).get(name);
    if (!found) return awaiting(`The policy has no boolean ${name}`);
    const Default = persist && found.Default !== value ? { old: found.Default, new: value } : undefined;
    if (found.State === value && !Default) return unchanged(`The boolean ${name} is already ${value}`);
    const apply: Apply = async (writing) => {
      await setBooleans(writing, new Map([[name, value]]), persist);
      return {
        changes: { State: { old: found.State, new: value }, Default },
        comment: `The boolean ${name} was turned ${value}`,
      };
    };
    return change({}, apply, `The boolean ${name} would be turned ${value}`);
  },
});

/** semodule cannot tell which file a module came from, so the digest of the last one is kept. */
async function installing(context: Context, name: string, file: string): Promise<Stage | undefined> {
  const memory = path.join(ownFolder(context.config, "cache"), "selinux", encodeURIComponent(name));
  const digest = createHash("sha256").update(fs.readFileSync(file)).digest("hex");
  if (textOf(memory) === digest && (await policyModules(context)).has(name)) return undefined;
  const run: Stage["run"] = async (writing) => {
    await semodule(writing, "-i", file);
    replaceFile(memory, digest, { makeFolders: true });
    return { installed: name };
  };
  return { done: "installed", run };
}

async function planRemoval(context: Context, name: string): Promise<Plan> {
  const run: Stage["run"] = async (writing) => (await semodule(writing, "-r", name)) && { removed: name };
  const isThere = (await policyModules(context)).has(name);
  return planStages(`The module ${name}`, isThere ? [{ done: "removed", run }] : [], "is not installed");
}

export const module = defineState({
  summary: "Keep a policy module installed and enabled, or disabled, or removed.",
  notes,
  idempotent: true,
  args: {
    name: operand("The module."),
    module_state: optional(onOrOff("Enabled or Disabled."), "on"),
    version: optional(text("The version that it must have. semodule tells none since 2.4."), "any"),
    install: optional(flag("Install it if it is missing, or its file has changed."), false),
    source: optional(operand("Its file: a path or a URL.")),
    remove: optional(flag("Remove it."), false),
  },
  async plan({ name, module_state, version, install, source = name, remove }, context) {
    if (install && remove) throw new UserError("Give 'install' or 'remove', not both.");
    const missing = withoutTool("semodule");
    if (missing || remove) return missing ?? planRemoval(context, name);
    const file = install ? await fetchSource(context, source) : undefined;
    if (install && !file) return awaiting(`${source} does not exist`);
    const installation = file ? await installing(context, name, file) : undefined;
    const found = (await policyModules(context)).get(name);
    if (!found && !installation) return awaiting(`The module ${name} is not installed`);
    if (!installation && version !== "any" && found?.Version !== version) {
      throw new UserError(
        `The module ${name} has ${found?.Version ? `version ${found.Version}` : "no version"}, not ${version}.`,
      );
    }
    const [option, done] = module_state === "on" ? (["-e", "enabled"] as const) : (["-d", "disabled"] as const);
    const run: Stage["run"] = async (writing) => (await semodule(writing, option, name)) && { [done]: name };
    const isRight = (found?.Enabled ?? true) === (module_state === "on");
    return planStages(`The module ${name}`, [installation, isRight ? undefined : { done, run }], `is ${done}`);
  },
});

export const module_install = defineState({
  summary: "Keep a policy module installed from a file that has its name.",
  notes,
  idempotent: true,
  args: { name: operand("The file: a path or a URL.") },
  async plan({ name }, context) {
    const [missing, file] = [withoutTool("semodule"), await fetchSource(context, name)];
    if (missing || !file) return missing ?? awaiting(`${name} does not exist`);
    const module = path.basename(name).replace(/\.(pp|cil)\b.*/, "");
    return planStages(`The module ${module}`, [await installing(context, module, file)], "is installed");
  },
});

export const module_remove = defineState({
  summary: "Keep a policy module removed.",
  notes,
  idempotent: true,
  args: { name: operand("The module.") },
  plan: ({ name }, context) => withoutTool("semodule") ?? planRemoval(context, name),
});
