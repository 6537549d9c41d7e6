import { dict, optional, text } from "../../shared/functions/args.ts";
import { defineRunner } from "../services.ts";

export const send = defineRunner({
  summary: "Fire an event on the master's bus.",
  args: { tag: text("Its tag."), data: optional(dict("Its data."), new Map()) },
  async run({ tag, data }, { bus }) {
    await bus.fire(tag, data);
    return true;
  },
});
