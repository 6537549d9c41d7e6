import { anyValue, keywords, rest, text } from "../../shared/functions/args.ts";
import { defineFunction, withStatus } from "../../shared/functions/function.ts";
import { deviceOf, opening } from "./device.ts";

export const connect = defineFunction({
  summary: "Run the `init` of the proxy's type, unless this job has. Every call to the type does so first.",
  effect: "reads",
  args: {},
  async run(_, context) {
    if (!opening(context).isUnderWay) await deviceOf(context);
    return true;
  },
});

export const call = defineFunction({
  summary: "Call a function of the proxy's type.",
  args: {
    function: text("Its name, without the type's."),
    args: rest(anyValue("Its positional arguments.")),
    kwargs: keywords("Its keyword arguments."),
  },
  async run({ function: name, args, kwargs }, context) {
    const { value, retcode } = await (await deviceOf(context)).call(name, args, kwargs);
    return withStatus(value, retcode);
  },
});
