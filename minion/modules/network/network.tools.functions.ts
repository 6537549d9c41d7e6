// Names and paths, as the system's tools find them.
import { defineFunction } from "../../../shared/functions/function.ts";
import { operand, rowsOf, toolOutput } from "../../../shared/functions/tool.ts";
import { type Data, float } from "../../../shared/values/value.ts";

const host = operand("A name or an address.");

export const dig = defineFunction({
  summary: "Give what the program `dig` prints for a name.",
  effect: "reads",
  args: { host },
  run: (args, context) => toolOutput(context, ["dig", args.host]),
});

/** From a row such as `2 gate (10.0.0.1) 0.5 ms * 0.7 ms`. */
function hopOf([count, ...words]: readonly string[]): Data {
  const at = words.findIndex((word) => word.startsWith("("));
  if (at < 1) return { count: Number(count), hostname: "*" };
  const times = words.filter((_, i) => words[i + 1] === "ms").map((time, i) => [`ms${i + 1}`, float(Number(time))]);
  return { count: Number(count), hostname: words[at - 1], ip: words[at]?.slice(1, -1), ...Object.fromEntries(times) };
}

export const traceroute = defineFunction({
  summary: "List the hops on the way to a host.",
  notes: "Tested against the documented output of `traceroute`.",
  effect: "reads",
  args: { host },
  async run(args, context) {
    const rows = rowsOf(await toolOutput(context, ["traceroute", args.host]));
    return rows.filter(([count = ""]) => /^\d+$/.test(count)).map(hopOf);
  },
});
