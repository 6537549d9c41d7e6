// `onlyif`, `unless` and `creates`, which can spare a state, and `check_cmd`, which has the last word on it.
import fs from "node:fs";
import { ArgumentError, UnknownFunctionError, UserError } from "../errors.ts";
import { call, invoke } from "../functions/call.ts";
import type { StateContext } from "../functions/state.ts";
import { lookup } from "../values/path.ts";
import { repr, str } from "../values/repr.ts";
import { asList, clone, type Dict, isDict, isList, truthy, type Value } from "../values/value.ts";
import { about } from "./graph.ts";
import { GUARD_SETTINGS } from "./keywords.ts";
import type { Low } from "./low.ts";
import { resolveArguments, resolveSlots, type SlotScope } from "./slots.ts";

const exitStatus = (context: StateContext, command: Value, settings: Dict = new Map()): Promise<Value> =>
  call(context, "cmd.retcode", [command], new Map(settings).set("python_shell", true).set("ignore_retcode", true));

function commandSettings(low: Low): Dict {
  const left = asList(low.get("cmd_opts_exclude"));
  const settings: Dict = new Map();
  for (const key of GUARD_SETTINGS) {
    const value = clone(low.get(key) ?? null);
    if (value !== null && !left.includes(key)) settings.set(key, value);
  }
  // `user.present` has a `shell` of its own meaning.
  if (/\/(nologin|false)$/.test(str(settings.get("shell") ?? ""))) settings.delete("shell");
  return settings;
}

async function functionHolds(condition: Dict, scope: SlotScope): Promise<boolean> {
  const written = new Map([...condition].filter(([key]) => key !== "fun" && key !== "args" && key !== "get_return"));
  const args: Value[] = [];
  for (const item of asList(condition.get("args"))) args.push(await resolveSlots(item, scope));
  const name = str(condition.get("fun") ?? null);
  const { value, retcode } = await invoke(scope.context, name, args, await resolveArguments(written, scope));
  const path = condition.get("get_return");
  return retcode === 0 && truthy(path ? lookup(value, path) : value);
}

class Conditions {
  constructor(
    private readonly low: Low,
    private readonly scope: SlotScope,
    private readonly warnings: string[],
  ) {}

  /** Whether the guard spares the state: an `onlyif` when one condition is false, an `unless` when all are true. */
  async spare(guard: "onlyif" | "unless"): Promise<boolean> {
    const written = clone(this.low.get(guard) ?? null);
    let spared = false;
    for (const condition of isList(written) ? written : [written]) {
      const holds = await this.#holds(guard, condition);
      if (holds === false) return guard === "onlyif";
      if (holds === undefined && guard === "onlyif") return false;
      spared = holds === true && guard === "unless";
    }
    return spared;
  }

  /** Undefined for what is no condition. */
  async #holds(guard: string, condition: Value): Promise<boolean | undefined> {
    if (isDict(condition) && condition.has("fun")) return functionHolds(condition, this.scope);
    if (typeof condition !== "string") {
      const advice = "Give it a command, in quotes if need be, or a mapping with 'fun'.";
      this.warnings.push(about(this.low, guard, `'${guard}: ${repr(condition)}' has no effect. ${advice}`));
      return undefined;
    }
    try {
      return (await exitStatus(this.scope.context, condition, commandSettings(this.low))) === 0;
    } catch (error) {
      const isMisuse = error instanceof ArgumentError || error instanceof UnknownFunctionError;
      if (isMisuse || !(error instanceof UserError) || this.scope.context.job.signal.aborted) throw error;
      // As in Salt, a guard that cannot start (its `cwd` is yet to be made, say) spares the state.
      this.warnings.push(about(this.low, guard, `'${guard}' could not be run: ${error.message}`));
      return guard === "unless";
    }
  }
}

/** Why the state is not to run, if its guards say so. All of them are tried, as in Salt. */
export async function checkGuards(low: Low, scope: SlotScope, warnings: string[]): Promise<string | undefined> {
  const conditions = new Conditions(low, scope, warnings);
  const reasons: string[] = [];
  if (low.has("onlyif") && (await conditions.spare("onlyif"))) reasons.push("onlyif condition is false");
  if (low.has("unless") && (await conditions.spare("unless"))) reasons.push("unless condition is true");
  const creates = low.get("creates");
  if (creates && scope.context.config.isProxy)
    throw new UserError("'creates' would look at the proxy's host, not at the device. Use 'unless' with 'fun'.");
  if (typeof creates === "string" && fs.existsSync(creates)) reasons.push(`${creates} exists`);
  if (isList(creates) && creates.every((path) => fs.existsSync(str(path)))) reasons.push("All that it creates exists");
  return reasons.join("\n") || undefined;
}

/** Why `check_cmd` fails the state, if it does. */
export async function checkOutcome(commands: readonly Value[], context: StateContext): Promise<string | undefined> {
  for (const command of commands) {
    const status = await exitStatus(context, command);
    if (status !== 0) return `check_cmd failed: '${str(command)}' ended with status ${str(status)}.`;
  }
  return undefined;
}
