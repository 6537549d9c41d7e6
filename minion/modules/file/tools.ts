import { invoke, type Keywords } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { type WithStatus, withStatus } from "../../../shared/functions/function.ts";

/** Runs a program with no shell, and gives what `cmd.run_all` gives. */
export async function runAll(context: Context, argv: readonly string[], options: Keywords = {}): Promise<WithStatus> {
  const { value, retcode } = await invoke(context, "cmd.run_all", [[...argv]], options);
  return withStatus(value, retcode);
}
