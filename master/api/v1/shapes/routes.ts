// Every route under /api/v1, once. Validation, the handlers' types, the OpenAPI description and its page come from here.
import * as v from "valibot";
import { about, count, Done, note, pageOf, paging, texts, whole } from "./common.ts";
import { Key, KeyStatus, Minion, MinionDetail, SeenKey } from "./fleet.ts";
import { BusEvent, Job, JobDetail, Reaction, ReactionDetail, ReactionStatus } from "./jobs.ts";
import { Plan } from "./plan.ts";
import { Orchestration, PlanRequest, Run, RunRequest, RunStatus, RunUpdate, RunView, StepDetail } from "./runs.ts";
import { Link, Password, Session } from "./session.ts";

export const BASE = "/api/v1";

export interface Route {
  readonly method: "GET" | "POST" | "DELETE";
  /** Below `BASE`. `{id}` stands for one part, percent-encoded. */
  readonly path: string;
  readonly summary: string;
  /** Whether it answers without a sign-in. */
  readonly open?: boolean;
  readonly query?: v.StrictObjectSchema<v.ObjectEntries, undefined>;
  /** Those that it reads, each with its meaning. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: v.StrictObjectSchema<v.ObjectEntries, undefined>;
  /** With status 200. Any other status comes with a `Problem`. */
  readonly answer: v.GenericSchema;
  /** It answers with server-sent events: each `message` is an `answer`. If there is no more to come, `end` follows. */
  readonly stream?: boolean;
}

const after = v.optional(whole("Give only what came after this.", 0, 2 ** 53 - 1));
const resuming = { "Last-Event-ID": "The id of the last message that came. It overrides `after`." };
const tag = note("Only tags that match this glob.");
const results = {
  minion: note("Only the minions that match this glob."),
  limit: v.optional(whole("The most results to give.", 1, 10_000), 200),
};
const keyAction = <const Path extends string>(path: Path, summary: string) =>
  ({ method: "POST", path, summary, body: SeenKey, answer: Done }) as const;

export const ROUTES = {
  getSession: {
    method: "GET",
    path: "/session",
    summary: "Say who is signed in, what they may do, and how to sign in.",
    open: true,
    answer: Session,
  },
  signIn: {
    method: "POST",
    path: "/session",
    summary: "Sign in with a password, and set the session's cookie.",
    open: true,
    body: Password,
    answer: Session,
  },
  signInByLink: {
    method: "POST",
    path: "/session/link",
    summary: "Sign in with a one-time link, and set the session's cookie.",
    open: true,
    body: Link,
    answer: Session,
  },
  signOut: { method: "DELETE", path: "/session", summary: "End the session.", answer: Done },

  listOrchestrations: {
    method: "GET",
    path: "/orchestrations",
    summary: "List the orchestrations in the tree.",
    query: v.strictObject({ saltenv: note("Only this environment.") }),
    answer: v.strictObject({ items: v.array(Orchestration), saltenvs: texts }),
  },
  plan: {
    method: "POST",
    path: "/plans",
    summary: "Say what an orchestration would do, as `master plan` does.",
    body: PlanRequest,
    answer: Plan,
  },
  listRuns: {
    method: "GET",
    path: "/runs",
    summary: "List runs, newest first.",
    query: v.strictObject({ ...paging(), status: v.optional(RunStatus) }),
    answer: v.strictObject(pageOf(Run)),
  },
  startRun: {
    method: "POST",
    path: "/runs",
    summary: "Start an orchestration. It answers once the run is stored.",
    headers: { "Idempotency-Key": "The same as `idempotencyKey`." },
    body: RunRequest,
    answer: v.strictObject({ run: Run, repeated: about(v.boolean(), "Whether the key had started it before.") }),
  },
  getRun: { method: "GET", path: "/runs/{id}", summary: "Give a run with all its steps.", answer: RunView },
  getStep: {
    method: "GET",
    path: "/runs/{id}/step",
    summary: "Give one step of a run, with what each of its minions has answered so far.",
    query: v.strictObject({ key: about(v.string(), "The step's key."), ...results }),
    answer: StepDetail,
  },
  followRun: {
    method: "GET",
    path: "/runs/{id}/follow",
    summary: "Follow a run to its end. From the start, the first message has every step.",
    query: v.strictObject({ after }),
    headers: resuming,
    answer: RunUpdate,
    stream: true,
  },
  cancelRun: {
    method: "POST",
    path: "/runs/{id}/cancel",
    summary: "Make a run start nothing new.",
    body: v.strictObject({ force: v.optional(about(v.boolean(), "End what it is running too.")) }),
    answer: Run,
  },
  resumeRun: {
    method: "POST",
    path: "/runs/{id}/resume",
    summary: "Try a failed or cancelled run again from where it failed.",
    answer: Run,
  },

  listMinions: {
    method: "GET",
    path: "/minions",
    summary: "List the accepted minions, by id.",
    query: v.strictObject({
      ...paging(200, 20_000),
      target: note("A compound target, such as `web* and G@os:Debian`."),
      show: v.optional(about(v.picklist(["connected", "away", "failed"]), "`failed` goes by the last highstate.")),
      grains: v.optional(
        about(v.string(), "The grains to give, with commas between. A comma alone gives none, which is much quicker."),
        "os,osrelease,saltern_version",
      ),
    }),
    answer: v.strictObject({
      ...pageOf(Minion),
      total: about(count, "How many there are on all pages."),
      counts: about(
        v.strictObject({ all: count, connected: count, away: count, failed: count }),
        "Of those that the target names, whatever `show` is.",
      ),
    }),
  },
  getMinion: {
    method: "GET",
    path: "/minions/{id}",
    summary: "Give a minion with all its grains and its latest jobs.",
    answer: MinionDetail,
  },
  listKeys: {
    method: "GET",
    path: "/keys",
    summary: "List keys, by id.",
    query: v.strictObject({
      ...paging(200, 20_000),
      status: v.optional(KeyStatus),
      match: note("Only the ids that match this glob."),
    }),
    answer: v.strictObject({
      ...pageOf(Key),
      counts: v.strictObject({ pending: count, accepted: count, rejected: count, denied: count }),
    }),
  },
  acceptKey: keyAction("/keys/accept", "Accept a pending or rejected key."),
  rejectKey: keyAction("/keys/reject", "Reject a pending or accepted key."),
  deleteKey: keyAction("/keys/delete", "Delete a key."),

  listJobs: {
    method: "GET",
    path: "/jobs",
    summary: "List jobs, newest first. A page may be short and still have a next.",
    query: v.strictObject({
      ...paging(),
      function: note("Only functions that match this glob."),
      user: note("Only this user's."),
      minion: note("Only those sent to the minion of this id."),
    }),
    answer: v.strictObject(pageOf(Job)),
  },
  getJob: {
    method: "GET",
    path: "/jobs/{id}",
    summary: "Give a job with its results.",
    query: v.strictObject(results),
    answer: JobDetail,
  },
  listEvents: {
    method: "GET",
    path: "/events",
    summary: "List events, newest first. A page may be short and still have a next.",
    query: v.strictObject({ ...paging(), tag }),
    answer: v.strictObject({ ...pageOf(BusEvent), latest: about(count, "Follow `after` this to miss none.") }),
  },
  followEvents: {
    method: "GET",
    path: "/events/follow",
    summary: "Follow the events, from now on unless `after` is given.",
    query: v.strictObject({ after, tag }),
    headers: resuming,
    answer: BusEvent,
    stream: true,
  },
  listReactions: {
    method: "GET",
    path: "/reactions",
    summary: "List reactions, newest first.",
    query: v.strictObject({ ...paging(), tag, status: v.optional(ReactionStatus) }),
    answer: v.strictObject(pageOf(Reaction)),
  },
  getReaction: {
    method: "GET",
    path: "/reactions/{id}",
    summary: "Give a reaction with its event and its actions.",
    answer: ReactionDetail,
  },
} as const satisfies Record<string, Route>;

export type Routes = typeof ROUTES;
export type RouteName = keyof Routes;

type Part<Name extends RouteName, Key extends string> =
  Routes[Name] extends Record<Key, infer Schema extends v.GenericSchema> ? Schema : v.UndefinedSchema<undefined>;

/** What a client sends, and what it gets. */
export type Query<Name extends RouteName> = v.InferInput<Part<Name, "query">>;
export type Body<Name extends RouteName> = v.InferInput<Part<Name, "body">>;
export type Answer<Name extends RouteName> = v.InferOutput<Routes[Name]["answer"]>;
/** A request's part as a handler gets it, with the defaults filled in. */
export type Checked<Name extends RouteName, Key extends "query" | "body"> = v.InferOutput<Part<Name, Key>>;
