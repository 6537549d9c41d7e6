import { requireSource } from "../../../shared/files/source.ts";
import { type ArgTable, type Bound, flag, mapOf, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition, withStatus } from "../../../shared/functions/function.ts";
import { operand, runTool, toolOutput } from "../../../shared/functions/tool.ts";
import type { Data } from "../../../shared/values/value.ts";
import {
  FILE_TYPES,
  fileArguments,
  fileCommand,
  fileRules,
  filetype,
  fits,
  portArguments,
  portCommand,
  portRule,
  relabelArguments,
  relabelled,
  restorecon,
  sel_range,
} from "./labels.ts";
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

const define =
  (effect: FunctionDefinition["effect"]) =>
  <const Table extends ArgTable>(
    summary: string,
    args: Table,
    run: FunctionDefinition<Table>["run"],
  ): FunctionDefinition<Table> =>
    defineFunction({ summary, notes, effect, args, run });

const [reading, writing] = [define("reads"), define("writes")];

const boolean = operand("The boolean.");
const module = operand("The module.");
const persist = optional(flag("For later boots too."), false);

export const getenforce = reading("The mode in force: Enforcing, Permissive or Disabled.", {}, modeInForce);
export const getconfig = reading("The mode of the next boot, or None.", {}, modeAtBoot);

export const setenforce = writing(
  "Set the mode, for later boots too. Gives the one in force.",
  { mode: anyMode("The mode.") },
  async ({ mode }, context) => {
    await setMode(context, mode);
    return modeInForce();
  },
);

export const list_sebool = reading("Every boolean's state, default and description.", {}, (_, context) =>
  booleans(context),
);

export const getsebool = reading(
  "A boolean's state, default and description.",
  { boolean },
  async (args, context) => (await booleans(context)).get(args.boolean) ?? {},
);

export const setsebool = writing(
  "Set a boolean.",
  { boolean, value: onOrOff("Its value."), persist },
  (args, context) => setBooleans(context, new Map([[args.boolean, args.value]]), args.persist),
);

export const setsebools = writing(
  "Set several booleans.",
  { pairs: mapOf(onOrOff(), "Each one's value."), persist },
  (args, context) => setBooleans(context, args.pairs, args.persist),
);

export const list_semod = reading("The policy's modules.", {}, (_, context) => policyModules(context));

export const getsemod = reading(
  "Whether a module is enabled, and its version.",
  { module },
  async (args, context) => (await policyModules(context)).get(args.module) ?? {},
);

export const setsemod = writing(
  "Enable or disable a module.",
  { module, state: onOrOff("Enabled or Disabled.") },
  (args, context) => semodule(context, args.state === "on" ? "-e" : "-d", args.module),
);

export const install_semod = writing(
  "Install a module.",
  { module_path: operand("Its file: a path or a URL.") },
  async (args, context) => semodule(context, "-i", await requireSource(context, args.module_path)),
);

export const remove_semod = writing("Remove a module.", { module }, (args, context) =>
  semodule(context, "-r", args.module),
);

export const filetype_id_to_string = reading(
  "What semanage calls a kind of file.",
  { filetype: optional(filetype, "a") },
  (args) => FILE_TYPES[args.filetype],
);

export const fcontext_get_policy = reading(
  "The policy's rule for some files, or None.",
  fileArguments,
  async (rule, context) => (await fileRules(context, rule)).findLast((found) => fits(found, rule)),
);

export const port_get_policy = reading("The policy's rule for a port, or None.", portArguments, (rule, context) =>
  portRule(context, rule),
);

export const fcontext_policy_is_applied = reading(
  "What restorecon would relabel; an empty text if nothing.",
  relabelArguments,
  (args, context) => toolOutput(context, restorecon(args, "-n")),
);

/** A function that gives what `cmd.run_all` would. */
const command = <const Table extends ArgTable>(
  summary: string,
  args: Table,
  argv: (args: Bound<Table>) => string[],
  more: (stdout: string) => Record<string, Data> = () => ({}),
): FunctionDefinition<Table> =>
  writing(summary, args, async (bound, context: Context) => {
    const { pid, status, stdout, stderr } = await runTool(context, argv(bound));
    return withStatus(
      { pid, retcode: status, stdout: stdout.trimEnd(), stderr: stderr.trimEnd(), ...more(stdout) },
      status,
    );
  });

const { name, protocol, port } = portArguments;

export const fcontext_add_policy = command("Add a rule for some files.", fileArguments, (rule) =>
  fileCommand("add", rule),
);
export const fcontext_delete_policy = command("Delete the rule for some files.", fileArguments, (rule) =>
  fileCommand("delete", rule),
);
export const port_add_policy = command("Add a rule for a port.", { ...portArguments, sel_range }, (rule) =>
  portCommand("add", rule),
);
export const port_delete_policy = command("Delete the rule for a port.", { name, protocol, port }, (rule) =>
  portCommand("delete", rule),
);

export const fcontext_apply_policy = command(
  "Give files the labels that the policy has for them.",
  relabelArguments,
  (args) => restorecon(args, "-F"),
  (stdout) => ({ changes: relabelled(stdout) }),
);
