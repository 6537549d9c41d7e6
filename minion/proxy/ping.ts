import { defineFunction, withStatus } from "../../shared/functions/function.ts";
import { truthy } from "../../shared/values/value.ts";
import { deviceOf } from "./device.ts";

export const ping = defineFunction({
  summary: "Say whether the proxy's device answers.",
  effect: "reads",
  args: {},
  async run(_, context) {
    const { value } = await (await deviceOf(context)).call("ping");
    return withStatus(value, truthy(value) ? 0 : 1);
  },
});
