import { UserError } from "../../shared/errors.ts";
import { optional, text } from "../../shared/functions/args.ts";
import { defineRunner } from "../services.ts";

export const error = defineRunner({
  summary: "Fail on purpose, to try how a failure is handled.",
  effect: "reads",
  args: {
    name: optional(text("The error's name. Without one, nothing fails.")),
    message: optional(text("The error's message."), ""),
  },
  run({ name, message }) {
    if (name !== undefined) throw new UserError(`${name}: ${message}`);
    return {};
  },
});
