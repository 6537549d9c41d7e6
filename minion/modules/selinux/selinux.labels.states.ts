import { optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { type Apply, change, defineState, type Plan, unchanged } from "../../../shared/functions/state.ts";
import { awaiting, toolOutput, withoutTool } from "../../../shared/functions/tool.ts";
import { statOf } from "../file/paths.ts";
import {
  type Action,
  FILE_TYPES,
  fileArguments,
  fileCommand,
  fileRules,
  filetype,
  fits,
  type Label,
  type PortRule,
  portArguments,
  portCommand,
  portRule,
  relabelArguments,
  relabelled,
  restorecon,
  sel_range,
  sel_type,
} from "./labels.ts";
import { notes } from "./policy.ts";

export const fcontext_policy_present = defineState({
  summary: "Keep a rule in the policy that labels some files. `fcontext_policy_applied` then relabels them.",
  notes,
  idempotent: true,
  args: { ...fileArguments, sel_type, filetype: optional(filetype, "a") },
  async plan(rule, context) {
    const missing = withoutTool("semanage");
    if (missing) return missing;
    const { name, sel_type } = rule;
    const found = (await fileRules(context, rule)).at(-1);
    if (found && fits(found, rule)) return unchanged(`The policy already labels ${name} as ${sel_type}`);
    const apply: Apply = async (writing) => {
      await toolOutput(writing, fileCommand(found ? "modify" : "add", rule));
      const changes = found
        ? { old: { [name]: { sel_type: found.sel_type } }, new: { [name]: { sel_type } } }
        : { old: {}, new: { [name]: { filetype: FILE_TYPES[rule.filetype], sel_type } } };
      return { changes, comment: `The policy now labels ${name} as ${sel_type}` };
    };
    return change({}, apply, `The policy would label ${name} as ${sel_type}`);
  },
});

export const fcontext_policy_absent = defineState({
  summary: "Keep a rule that labels some files out of the policy.",
  notes,
  idempotent: true,
  args: { ...fileArguments, filetype: optional(filetype, "a") },
  async plan(rule, context) {
    const missing = withoutTool("semanage");
    if (missing) return missing;
    const found = (await fileRules(context, rule)).findLast((one) => fits(one, rule));
    if (!found) return unchanged(`The policy has no such rule for ${rule.name}`);
    const apply: Apply = async (writing) => {
      await toolOutput(writing, fileCommand("delete", rule));
      return { comment: `The rule for ${rule.name} was deleted` };
    };
    return change({ old: { [rule.name]: found }, new: {} }, apply, `The rule for ${rule.name} would be deleted`);
  },
});

export const fcontext_policy_applied = defineState({
  summary: "Keep files labelled as the policy says.",
  notes,
  idempotent: true,
  args: relabelArguments,
  async plan(args, context) {
    // restorecon takes a glob too.
    const isThere = /[*?[]/.test(args.name) || statOf(args.name, false);
    const missing = withoutTool("restorecon") ?? (isThere ? undefined : awaiting(`${args.name} does not exist`));
    if (missing) return missing;
    const pending = relabelled(await toolOutput(context, restorecon(args, "-n")));
    if (!pending.size) return unchanged(`${args.name} is labelled as the policy says`);
    const apply: Apply = async (writing) => ({
      changes: relabelled(await toolOutput(writing, restorecon(args, "-F"))),
      comment: `${args.name} was relabelled`,
    });
    return change({}, apply, `${args.name} would be relabelled`);
  },
});

function planPort(action: Action, rule: PortRule, old: Label | undefined, done: string): Plan {
  const apply: Apply = async (context: Context) => {
    await toolOutput(context, portCommand(action, rule));
    const changes = { old: old ?? null, new: (await portRule(context, rule)) ?? null };
    return { changes, comment: `The rule for ${rule.name} was ${done}` };
  };
  return change({}, apply, `The rule for ${rule.name} would be ${done}`);
}

export const port_policy_present = defineState({
  summary: "Keep a rule in the policy that labels a port.",
  notes,
  idempotent: true,
  args: { ...portArguments, sel_type, sel_range },
  async plan(rule, context) {
    const missing = withoutTool("semanage");
    if (missing) return missing;
    if (await portRule(context, rule)) return unchanged(`The policy already labels ${rule.name} as ${rule.sel_type}`);
    const other = await portRule(context, { ...rule, sel_type: undefined });
    return planPort(other ? "modify" : "add", rule, other, `set to ${rule.sel_type}`);
  },
});

export const port_policy_absent = defineState({
  summary: "Keep a rule that labels a port out of the policy.",
  notes,
  idempotent: true,
  args: portArguments,
  async plan(rule, context) {
    const missing = withoutTool("semanage");
    if (missing) return missing;
    const found = await portRule(context, rule);
    return found
      ? planPort("delete", rule, found, "deleted")
      : unchanged(`The policy has no such rule for ${rule.name}`);
  },
});
