import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { Call, Reply } from "../../../shared/functions/fleet.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Data, type Dict, type Value } from "../../../shared/values/value.ts";

/** The master's options do not allow it, or there is no master. */
export class RefusedError extends UserError {}

export interface Publication extends Call {
  readonly tgt: Value;
  readonly tgt_type: string;
  readonly timeout: number;
  readonly returner?: string;
}

export async function askPeers({ upstream }: Context, method: "publish" | "runner", params: Data): Promise<Dict> {
  if (!upstream) throw new RefusedError("Publishing needs a master, and this call has none.");
  const answer = (await upstream.ask(`peer.${method}`, params)) as Dict;
  if (answer.has("refused")) throw new RefusedError(str(answer.get("refused") ?? ""));
  return answer;
}

/** The replies of the minions that answered in time. The others are logged. */
export async function publishCall(context: Context, publication: Publication): Promise<Reply[]> {
  const answer = await askPeers(context, "publish", { ...publication });
  const replies = asList(answer.get("replies"))
    .map((reply) => Object.fromEntries(reply as Dict) as Reply)
    .filter(({ status }) => status === "succeeded" || status === "failed");
  const answered = new Set<Value>(replies.map(({ minion }) => minion));
  const silent = asList(answer.get("minions")).filter((id) => !answered.has(id));
  if (silent.length) {
    context.log.warning(`No answer to ${publication.function} in ${publication.timeout} s from: ${silent.join(", ")}`);
  }
  return replies;
}
