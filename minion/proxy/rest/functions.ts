import { anyValue, mapOf, optional, secret, text } from "../../../shared/functions/args.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { askDevice, insist, isSuccess, restSettings, SilenceError } from "./client.ts";

const path = text("Below the device's `url`.");
const params = optional(mapOf(text(), "The query's parameters."));

export const ping = defineFunction({
  summary: "Say whether the device answers its ping path with a success.",
  effect: "reads",
  args: {},
  async run(_, context) {
    const { ping_path } = await restSettings(context);
    try {
      const answer = await askDevice(context, { path: ping_path });
      if (!isSuccess(answer)) context.log.warning(`The device answered its ping with ${answer.status}.`);
      return isSuccess(answer);
    } catch (error) {
      if (!(error instanceof SilenceError)) throw error;
      context.log.warning(error.message);
      return false;
    }
  },
});

export const grains = defineFunction({
  summary: "Ask the device for its grains, and leave those in force alone.",
  effect: "reads",
  args: {},
  async run(_, context) {
    const { grains_path } = await restSettings(context);
    return grains_path ? insist(context, { path: grains_path }) : {};
  },
});

export const get = defineFunction({
  summary: "Give what the device has at a path. Any answer but a success is an error.",
  effect: "reads",
  args: { path, params },
  run: (asked, context) => insist(context, asked),
});

export const request = defineFunction({
  summary: "Send the device any request, and give the answer's `status` and `body`. It fails unless that is a success.",
  args: {
    method: text("Such as POST."),
    path,
    data: optional(anyValue("The body, which is sent as JSON.")),
    params,
    headers: optional(secret(mapOf(text(), "More headers."))),
  },
  async run(asked, context) {
    const answer = await askDevice(context, asked);
    return withStatus({ ...answer }, isSuccess(answer) ? 0 : 1);
  },
});
