import { dict, listOf, text } from "../../shared/functions/args.ts";
import { str } from "../../shared/values/repr.ts";
import { defineAsk } from "../services.ts";

const LONGEST_TAG = 8192;

export const fire = defineAsk({
  summary: "Fire a beacon's events, under this minion's own tags and with its own `id`.",
  args: { name: text("The beacon."), events: listOf(dict(), "Their data. A `tag` in it ends the event's tag.") },
  async run({ name, events }, { bus, eventRates, minion }) {
    eventRates.spend(minion, events.length);
    const fired = events.map((data) => {
      const tag = `salt/beacon/${minion}/${name}/${str(data.get("tag") ?? "")}`.slice(0, LONGEST_TAG);
      data.delete("tag");
      return bus.fire(tag, data.set("id", minion), minion);
    });
    await Promise.all(fired);
  },
});
