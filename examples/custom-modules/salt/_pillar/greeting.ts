import { definePillar, optional, text } from "saltern";

export default definePillar({
  summary: "A greeting for each role.",
  args: { word: optional(text("How it starts."), "Hello") },
  compile: ({ word }, { grains }) => ({ greeting: `${word} ${grains.get("role") ?? "stranger"}` }),
});
