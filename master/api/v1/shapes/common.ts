// The parts that several shapes share. This folder imports nothing but valibot, so a browser can use it too.
import * as v from "valibot";

export const about = <Schema extends v.GenericSchema>(schema: Schema, text: string) =>
  v.pipe(schema, v.description<v.InferOutput<Schema>, string>(text));

export const note = (text: string) => v.optional(about(v.string(), text));
export const texts = v.array(v.string());
export const count = v.pipe(v.number(), v.integer());
export const time = about(v.number(), "Milliseconds since the epoch.");
export const data = about(v.unknown(), "Any JSON, with secrets masked.");
export const mapping = v.record(v.string(), v.unknown());

/** A whole number in a query. */
export const whole = (text: string, least: number, most: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most), v.description(text));

export const paging = (usual = 50, most = 500) => ({
  limit: v.optional(whole("The most items to give.", 1, most), usual),
  cursor: note("The `next` of the page before."),
});

export const pageOf = <Item extends v.GenericSchema>(item: Item) => ({
  items: v.array(item),
  next: note("The `cursor` of the next page. The last page has none."),
});

export const Problem = v.strictObject({ error: about(v.string(), "What is wrong, and what to do.") });
export type Problem = v.InferOutput<typeof Problem>;

export const Done = v.strictObject({});

export const Call = v.strictObject({ function: v.string(), args: v.array(data), kwargs: mapping });
export type Call = v.InferOutput<typeof Call>;

export const Target = v.strictObject({ expression: v.string(), type: v.string() });
export type Target = v.InferOutput<typeof Target>;

export const StateResult = v.strictObject({
  id: v.string(),
  function: v.string(),
  name: v.string(),
  sls: v.optional(v.string()),
  status: v.picklist(["changed", "unchanged", "would change", "failed"]),
  comment: v.string(),
  diff: note("The unified diff of a file. It is not repeated in `changes`."),
  changes: v.optional(data),
  warnings: v.optional(texts),
  duration: v.optional(about(v.number(), "In milliseconds.")),
});
export type StateResult = v.InferOutput<typeof StateResult>;

export const Verdict = v.picklist(["running", "succeeded", "failed", "unreachable", "timed out", "lost"]);
export type Verdict = v.InferOutput<typeof Verdict>;

/** What one minion made of one job. */
export const MinionResult = v.strictObject({
  minion: v.string(),
  jid: v.string(),
  function: v.string(),
  status: Verdict,
  retcode: v.optional(count),
  cause: note("Why it counts as a failure, in a line."),
  states: v.optional(about(v.array(StateResult), "Those of a state run, in the order that they ran.")),
  value: v.optional(about(v.unknown(), "Any other answer, such as the errors of a render.")),
});
export type MinionResult = v.InferOutput<typeof MinionResult>;
