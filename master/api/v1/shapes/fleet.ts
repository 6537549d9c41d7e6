import * as v from "valibot";
import { about, count, mapping, note, time, Verdict } from "./common.ts";
import { Job } from "./jobs.ts";

const labels = v.record(v.string(), v.string());

export const Highstate = v.strictObject({
  jid: v.string(),
  time,
  status: v.picklist(["succeeded", "failed"]),
  total: about(count, "How many states ran. None did if the tree did not render."),
  changed: count,
  failed: count,
});
export type Highstate = v.InferOutput<typeof Highstate>;

export const Minion = v.strictObject({
  id: v.string(),
  connected: v.boolean(),
  address: note("Of its link, while it is connected."),
  labels,
  grains: about(mapping, "In a list, only the chosen ones."),
  highstate: v.optional(about(Highstate, "The last that it answered, but for dry runs.")),
});
export type Minion = v.InferOutput<typeof Minion>;

export const MinionDetail = v.strictObject({
  minion: Minion,
  fingerprint: v.optional(v.string()),
  jobs: about(v.array(v.strictObject({ ...Job.entries, status: Verdict })), "Its latest, each with its own verdict."),
});
export type MinionDetail = v.InferOutput<typeof MinionDetail>;

export const KeyStatus = v.picklist(["pending", "accepted", "rejected", "denied"]);
export type KeyStatus = v.InferOutput<typeof KeyStatus>;

export const Key = v.strictObject({
  id: v.string(),
  status: KeyStatus,
  fingerprint: v.string(),
  address: about(v.string(), "Where it was first offered from. It is empty if an operator added it."),
  since: time,
});
export type Key = v.InferOutput<typeof Key>;

export const SeenKey = v.strictObject({
  id: v.string(),
  fingerprint: about(v.string(), "The one that you saw. If the id has another key by now, nothing is changed."),
});
