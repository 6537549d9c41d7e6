import { type Apply, change, defineState, unchanged } from "../../../shared/functions/state.ts";
import { config, defaultConfig, name, pendingChange, value } from "./parameters.ts";

export const present = defineState({
  summary: "Keep a kernel parameter at a value, now and for later boots.",
  idempotent: true,
  args: { name, value, config },
  plan({ name, value, config = defaultConfig() }, { state }) {
    const pending = pendingChange(name, value, config);
    if (!pending) return unchanged(`${name} is already ${value}`);
    const apply: Apply = () => {
      pending();
      const written = state.written.get("value");
      return {
        changes: { [name]: typeof written === "number" ? written : value },
        comment: `${name} was set to ${value}`,
      };
    };
    return change({}, apply, `${name} would be set to ${value}, in the kernel and in ${config}`);
  },
});
