// What a state asks for once it has ended: reloads and events.
import { messageOf } from "../errors.ts";
import { call } from "../functions/call.ts";
import type { WritingContext } from "../functions/context.ts";
import { journalOf } from "../functions/journal.ts";
import { str } from "../values/repr.ts";
import { truthy } from "../values/value.ts";
import type { Node } from "./graph.ts";
import { addWarnings, hasChanges, hasFailed, type Result } from "./results.ts";

const RELOADS = ["reload_grains", "reload_pillar", "reload_modules", "force_reload_modules"];

export const asksToReload = ({ low }: Node): boolean => RELOADS.some((key) => low.has(key));

export async function reload({ low }: Node, result: Result, context: WritingContext): Promise<void> {
  const asks = (key: string): boolean => truthy(low.get(key));
  try {
    if (asks("reload_grains")) await context.refreshGrains();
    if (asks("reload_pillar")) await context.pillar.refresh();
    // Built-in modules look for their tools at each call. Only the user's own have anything to reload.
    const wantsModules = asks("force_reload_modules") || (asks("reload_modules") && hasChanges(result));
    if (wantsModules && (await context.functions.find("saltutil.refresh_modules"))) {
      await call(context, "saltutil.refresh_modules");
    }
  } catch (error) {
    addWarnings(result, [`The reload that this state asks for failed: ${messageOf(error)}`]);
  }
}

/** Fires the event of `fire_event`, or else the progress event of a run of `length` states if `progress` asks. */
export async function announce(
  { low, state }: Node,
  result: Result,
  context: WritingContext,
  { progress, length }: { progress: boolean; length: number },
): Promise<void> {
  const asked = low.get("fire_event");
  if (!progress && !truthy(asked)) return;
  const { jid } = context.job;
  const name = typeof asked === "string" ? asked : str(result.get("name") ?? "");
  const [tag, data] = truthy(asked)
    ? [`salt/state_result/${jid}/${context.config.id}/${name}`, { ret: result, jid }]
    : [
        `salt/job/${jid}/prog/${context.config.id}/${str(result.get("__run_num__") ?? 0)}`,
        { ret: result, len: length, jid },
      ];
  const fire = async (): Promise<boolean> => {
    await context.fireEvent(tag, data).catch((error: unknown) => {
      context.log.warning(`The event ${tag} was not sent: ${messageOf(error)}`);
    });
    return hasFailed(result);
  };
  await journalOf(context)
    .scope(state.tag)
    .step("event", fire, { idempotent: true, again: (failed) => failed });
}
