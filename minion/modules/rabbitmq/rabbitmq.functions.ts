import { optional, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { linesOf, toolOutput } from "../../../shared/functions/tool.ts";

export const list_vhosts = defineFunction({
  summary: "List RabbitMQ's virtual hosts.",
  notes: "Tested against the documented output of `rabbitmqctl`.",
  effect: "reads",
  args: { runas: optional(text("The user to run rabbitmqctl as.")) },
  async run({ runas }, context) {
    const lines = linesOf(await toolOutput(context, ["rabbitmqctl", "list_vhosts", "-q"], { user: runas }));
    // Newer versions print the column's heading even with -q.
    return lines.slice(Number(lines[0] === "name"));
  },
});
