// Events as someone may read them. One that cannot be tied to their minions or their jobs is kept from limited users.
import { str } from "../../shared/values/repr.ts";
import { asList, type Data, type Dict, isList, toDict } from "../../shared/values/value.ts";
import type { BusEvent } from "../bus/bus.ts";
import { type JobFilter, listOf } from "./job-filter.ts";
import type { Scope } from "./scope.ts";

const OF_JOB = /^salt\/(job|run|wheel)\/(\d{20})\//;

const idsIn = (data: Dict, field: string): string[] => asList(data.get(field)).map(str);

const altered = (event: BusEvent, fields: Record<string, Data>): BusEvent => ({
  ...event,
  data: new Map([...event.data, ...toDict(fields)]),
});

export class EventFilter {
  readonly #isOpen: boolean;

  constructor(
    private readonly scope: Scope,
    private readonly jobs: JobFilter,
    private readonly name: string,
  ) {
    const { permissions, limited } = scope;
    this.#isOpen = !limited && (permissions.runsAnything || permissions.mayCall("runner", "state.event", "all"));
  }

  async *over(events: AsyncIterable<BusEvent>): AsyncIterable<BusEvent> {
    for await (const event of events) {
      const shown = this.#isOpen ? event : await this.#shown(event);
      if (shown) yield shown;
    }
  }

  async #shown(event: BusEvent): Promise<BusEvent | undefined> {
    const { permissions, limited } = this.scope;
    const { tag, sender, user, data } = event;
    const [, kind, jid] = OF_JOB.exec(tag) ?? [];
    if (jid) {
      if (this.jobs.isOpen || (user === this.name && (await this.jobs.owned([jid])).has(jid))) return event;
      return kind === "job" ? this.#ofOthersJob(event) : undefined;
    }
    if (tag === "salt/auth" || tag === "salt/key") {
      const listsKeys = permissions.mayCall("wheel", "key.list_all", "all");
      return listsKeys && (await this.scope.sees(str(data.get("id") ?? ""))) ? event : undefined;
    }
    if (!permissions.reachesMinions) return undefined;
    if (sender !== undefined) return (await this.scope.sees(sender)) ? this.#withUserShown(event) : undefined;
    if (tag.startsWith("salt/presence/")) return this.#ofPresence(event);
    return limited ? undefined : event;
  }

  async #withUserShown(event: BusEvent): Promise<BusEvent> {
    const user = event.user && (await this.jobs.userShown(event.user));
    if (user === event.user) return event;
    return { ...(event.data.has("user") ? altered(event, { user }) : event), user };
  }

  async #ofOthersJob(event: BusEvent): Promise<BusEvent | undefined> {
    const { sender, data } = event;
    // Only a state run tells its progress, and that names no function.
    const name = str(data.get("fun") ?? "state.apply");
    const minions = await this.jobs.readable(name, sender === undefined ? idsIn(data, "minions") : [sender]);
    if (!minions.length) return undefined;
    if (!this.scope.limited) return event;
    const { expression: tgt, type: tgt_type } = listOf(minions);
    const fields = Object.entries({ tgt, tgt_type, minions, missing: [] }).filter(([field]) => data.has(field));
    return this.#withUserShown(altered(event, Object.fromEntries(fields)));
  }

  async #ofPresence(event: BusEvent): Promise<BusEvent | undefined> {
    const lists: Record<string, string[]> = {};
    for (const [field, value] of event.data) {
      if (isList(value)) lists[str(field)] = await this.scope.seen(value.map(str), (id) => id);
    }
    return Object.values(lists).some((ids) => ids.length) ? altered(event, lists) : undefined;
  }
}
