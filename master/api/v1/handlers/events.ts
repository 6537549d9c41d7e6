import { UserError } from "../../../../shared/errors.ts";
import { fnmatch } from "../../../../shared/values/fnmatch.ts";
import type { Principal } from "../../../access/access.ts";
import type { BusEvent } from "../../../bus/bus.ts";
import type { Master } from "../../../services.ts";
import { type Handler, page } from "../handler.ts";
import { eventViewer } from "../views/event.ts";

const WINDOW = 200;
/** How many events one request looks through. */
const MOST_SEARCHED = 5000;

/** The stored events above one sequence and up to another, newest first. */
async function between({ events }: Principal, after: number, last: number): Promise<BusEvent[]> {
  const found: BusEvent[] = [];
  for await (const event of events.follow({ after }, AbortSignal.abort())) {
    if (event.sequence <= last) found.push(event);
    if (event.sequence >= last) break;
  }
  return found.reverse();
}

/** The first or the last sequence in the store, which in a cluster may be ahead of this master's cursor. */
async function edge({ store }: Master, order: "asc" | "desc"): Promise<number> {
  const row = await store.read((db) =>
    db.selectFrom("events").select("sequence").orderBy("sequence", order).limit(1).executeTakeFirst(),
  );
  return row?.sequence ?? 0;
}

export const listEvents: Handler<"listEvents"> = async ({ master, principal, query: { limit, cursor, tag = "*" } }) => {
  if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) throw new UserError("'cursor' must be the 'next' of a page.");
  const [oldest, latest] = await Promise.all([edge(master, "asc"), edge(master, "desc")]);
  const floor = Math.max(0, oldest - 1);
  const top = Math.min(latest, cursor === undefined ? latest : Number(cursor) - 1);
  const found: BusEvent[] = [];
  let last = top;
  for (let size = WINDOW; last > floor && found.length <= limit && top - last < MOST_SEARCHED; size *= 2) {
    const after = Math.max(floor, last - size);
    found.push(...(await between(principal, after, last)).filter((event) => fnmatch(event.tag, tag)));
    last = after;
  }
  const { items, next = last > floor ? String(last + 1) : undefined } = page(found, limit, ({ sequence }) =>
    String(sequence),
  );
  return { items: await Promise.all(items.map(eventViewer(master))), next, latest };
};

export const followEvents: Handler<"followEvents"> = async ({ master, principal, query }) => {
  // After a restore, a client's cursor may be ahead of the store.
  const latest = await edge(master, "desc");
  const filter = { after: Math.min(query.after ?? latest, latest), tag: query.tag };
  const view = eventViewer(master);
  return async function* (signal) {
    for await (const event of principal.events.follow(filter, signal)) {
      yield { id: event.sequence, data: await view(event) };
    }
  };
};
