import { dict, optional, text } from "../../shared/functions/args.ts";
import { defineRunner } from "../services.ts";

export const send = defineRunner({
  summary: "Fire an event on the master's bus.",
  args: { tag: text("Its tag."), data: optional(dict("Its data."), new Map()) },
  async run({ tag, data }, { bus, user }) {
    await bus.fire(tag, data, undefined, user);
    return true;
  },
});
