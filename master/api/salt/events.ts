// /events.
import { toJson } from "../../../shared/values/json.ts";
import { toDict } from "../../../shared/values/value.ts";
import { principalOf } from "../auth.ts";
import type { ApiContext } from "../context.ts";
import { eventStream } from "../stream.ts";

/** The token may be in the query, because a browser's `EventSource` can send no header. */
export async function streamEvents(c: ApiContext): Promise<Response> {
  const { events } = await principalOf(c, c.req.query("token") || c.req.query("salt_token") || undefined);
  const after = events.cursor();
  return eventStream(c, async function* (signal) {
    for await (const { tag, data } of events.follow({ after }, signal))
      yield { tag, data: toJson(toDict({ data, tag })) };
  });
}
