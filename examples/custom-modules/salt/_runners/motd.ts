import { call, type Dict, defineRunner, optional, text } from "saltern";

export const preview = defineRunner({
  summary: "Show the message that each minion would have.",
  args: { greeting: text("What it says."), tgt: optional(text("The minions."), "*") },
  async run({ greeting, tgt }, context) {
    const replies = (await call(context, "saltutil.cmd", [tgt, "motd.render", [greeting]])) as Map<string, Dict>;
    return new Map([...replies].map(([minion, reply]) => [minion, reply.get("ret")]));
  },
});
