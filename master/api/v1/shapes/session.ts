import * as v from "valibot";
import { about, note, texts, time } from "./common.ts";

/** Enough to hide a button. Each request is still checked by itself. */
export const Abilities = v.strictObject({
  readRuns: v.boolean(),
  startRuns: about(v.boolean(), "Whether some orchestration may be started, cancelled and resumed."),
  planRuns: v.boolean(),
  readKeys: v.boolean(),
  acceptKeys: v.boolean(),
  rejectKeys: v.boolean(),
  deleteKeys: v.boolean(),
  readJobs: v.boolean(),
  readEvents: v.boolean(),
  readReactions: v.boolean(),
});
export type Abilities = v.InferOutput<typeof Abilities>;

export const Session = v.strictObject({
  master: v.optional(v.strictObject({ id: v.string(), version: v.string() })),
  kinds: about(texts, "The kinds of `external_auth` that take a password, such as `pam`."),
  user: v.optional(
    about(
      v.strictObject({ name: v.string(), kind: v.string(), expires: v.optional(time), may: Abilities }),
      "Absent when nobody is signed in.",
    ),
  ),
  csrf: note("With the cookie, send this as `X-CSRF-Token` in every request but a GET."),
});
export type Session = v.InferOutput<typeof Session>;

export const Password = v.strictObject({ username: v.string(), password: v.string(), kind: v.string() });
export const Link = v.strictObject({ code: about(v.string(), "The secret in the link that `master ui` prints.") });
