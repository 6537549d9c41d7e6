// The daemon's half of `master exec`, `master run` and `master keys`.
import * as v from "valibot";
import { messageOf, UserError } from "../../shared/errors.ts";
import { assign } from "../../shared/functions/bind.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import { describeAll } from "../../shared/functions/describe.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import { type JsonLayout, jsonEntry } from "../../shared/output/json.ts";
import { encodedOnce, isLarge } from "../../shared/protocol/codec.ts";
import { bytesSchema, callSchema, dictSchema, listSchema, targetSchema } from "../../shared/protocol/methods.ts";
import type { Incoming } from "../../shared/protocol/peer.ts";
import { answered } from "../../shared/steps/causes.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { Credentials, Principal } from "../access/access.ts";
import { reachOf } from "../access/reach.ts";
import { defineControl } from "../control/method.ts";
import { chooseMinions, type FanOut, fanOut, type Reach } from "../jobs/fan-out.ts";
import { returnOf } from "../jobs/silence.ts";
import type { MinionKey } from "../keys/keys.ts";
import type { Labels } from "../keys/labels.ts";
import type { Master } from "../services.ts";

const login = v.optional(v.object({ eauth: v.string(), username: v.string(), password: v.string() }));

const fanOutSchema = v.object({
  calls: listSchema(callSchema),
  target: targetSchema,
  user: v.string(),
  timeoutSeconds: v.optional(v.number()),
  extra: v.optional(dictSchema),
  subset: v.optional(v.number()),
  batch: v.optional(v.string()),
  batchFrom: v.optional(v.number()),
  batchWaitSeconds: v.optional(v.number()),
  failhard: v.optional(v.boolean()),
  login,
});

type Request = v.InferOutput<typeof fanOutSchema>;

async function signedIn(master: Master, credentials: Credentials): Promise<Principal> {
  const { accessOf } = await import("../access/access.ts");
  return accessOf(master).authenticate(credentials, "local");
}

/** With a login, the command is that user's, and reaches what they may. */
async function asUser({ login, ...request }: Request, master: Master): Promise<[FanOut, Reach]> {
  if (!login) return [request, master];
  const principal = await signedIn(master, login);
  return [{ ...request, user: principal.name }, reachOf(principal, request.calls, master)];
}

export const takesLogins = defineControl({
  summary: "Nothing. A daemon of release 0.1.0 lacks it, and passes over a `login`.",
  args: v.object({}),
  run: () => true,
});

export type ExecNews =
  | { readonly targeted: number }
  | { readonly jid: string; readonly minions: readonly string[] }
  | { readonly reply: Reply; readonly entry?: Uint8Array };

/** A command is too short-lived to be optimised, and takes several times as long as the daemon to write a large value. */
function newsOf(reply: Reply, layout: JsonLayout | undefined): ExecNews {
  if (layout && answered(reply) && isLarge(reply.value))
    return { reply: { ...reply, value: null }, entry: jsonEntry(reply.minion, reply.value, layout) };
  return { reply: { ...reply, value: encodedOnce(reply.value) } };
}

function inBackground(master: Master, jid: string, work: Promise<unknown>): string {
  work.catch((error) => master.log.warning(`The job ${jid} failed: ${messageOf(error)}`));
  return jid;
}

export const exec = defineControl({
  summary: "Run a command on minions to its end, and give the minions that it never reached.",
  args: v.object({
    ...fanOutSchema.entries,
    /** Asks for a large value as its minion's `entry` in the JSON output. */
    json: v.optional(v.object({ indent: v.optional(v.number()), sortKeys: v.optional(v.boolean()) })),
  }),
  async run({ json, ...given }, master, { signal, progress }: Incoming<ExecNews>): Promise<string[]> {
    const [request, reach] = await asUser(given, master);
    const chosen = await chooseMinions(reach, request);
    void progress({ targeted: chosen.minions.length + chosen.unknown.length });
    return fanOut(reach, request, chosen, {
      signal,
      onJob: (jid, minions) => void progress({ jid, minions }),
      onReply: (reply) => void progress(newsOf(reply, json)),
    });
  },
});

export const start = defineControl({
  summary: "Start a command on minions, and give its job's id, or nothing if no minion matched.",
  args: fanOutSchema,
  async run(given, master): Promise<string | undefined> {
    const [request, reach] = await asUser(given, master);
    const chosen = await chooseMinions(reach, request);
    const { calls, target, user, timeoutSeconds, extra } = request;
    if (!calls[0] || !chosen.minions.length) return undefined;
    if (calls.length === 1 && request.batch === undefined) {
      const job = { call: calls[0], target, minions: chosen.minions, user, timeoutSeconds, extra };
      return (await reach.jobs.publish(job)).jid;
    }
    // It takes several jobs, so one job of the master's gathers their returns under one id.
    const gather = async (): Promise<Outcome> => {
      const replies: Reply[] = [];
      const watcher = { signal: master.stopping, onReply: (reply: Reply) => void replies.push(reply) };
      const untouched = await fanOut(reach, request, chosen, watcher);
      const value: Dict = new Map(replies.map((reply) => [reply.minion, returnOf(reply)]));
      for (const id of untouched) value.set(id, "Minion did not return. [Not sent]");
      return { value, retcode: Number(untouched.length > 0 || replies.some(({ status }) => status !== "succeeded")) };
    };
    const args = [target.expression, calls.map((call) => call.function).join(",")];
    const job = { jid: master.jobs.newJid(), call: { function: "salt.execute", args, kwargs: new Map() }, user };
    return inBackground(master, job.jid, master.jobs.record("runner", job, gather));
  },
});

export const runner = defineControl({
  summary: "Run a runner. With `detach`, the value is its job's id, at once.",
  args: v.object({
    call: callSchema,
    user: v.string(),
    jid: v.optional(v.string()),
    timeoutSeconds: v.optional(v.number()),
    detach: v.boolean(),
    login,
  }),
  async run(
    { call, user, timeoutSeconds, detach, login, ...given },
    master,
    { signal, progress }: Incoming,
  ): Promise<Outcome> {
    const principal = login && (await signedIn(master, login));
    const definition = await master.runners.get(call.function);
    const takesTimeout = "timeout" in definition.args && !assign(definition, call.args, call.kwargs).has("timeout");
    if (timeoutSeconds !== undefined && takesTimeout) call.kwargs.set("timeout", timeoutSeconds);
    if (given.jid && (await master.jobs.find(given.jid))) throw new UserError(`There is a job ${given.jid} already.`);
    const jid = given.jid ?? master.jobs.newJid();
    if (principal && detach) return { value: (await principal.begin("runner", call)).jid, retcode: 0 };
    if (principal) return principal.call("runner", call, { jid, signal, progress });
    if (!detach) return master.runner(call, { user, jid, signal, progress });
    return { value: inBackground(master, jid, master.runner(call, { user, jid })), retcode: 0 };
  },
});

export const docs = defineControl({
  summary: "The documentation of the runners that a name, a module's name or a glob picks.",
  args: v.object({ match: v.optional(v.string()) }),
  run: ({ match }, { runners }) => describeAll(runners, [match ?? ""]),
});

export const keys = defineControl({
  summary: "Every minion's key, and the master's fingerprint.",
  args: v.object({}),
  run: async (_, master) => ({ keys: await master.keys.list(), fingerprint: master.identity.fingerprint }),
});

const shownKeys = listSchema(v.object({ id: v.string(), publicKey: v.string() }));
const labelsSchema: v.GenericSchema<Labels> = v.map(v.string(), v.string());

async function findShown({ keys }: Master, shown: v.InferOutput<typeof shownKeys>): Promise<MinionKey[]> {
  const wanted = new Set(shown.map(({ id, publicKey }) => `${publicKey} ${id}`));
  return (await keys.list()).filter(({ id, publicKey }) => wanted.has(`${publicKey} ${id}`));
}

export const changeKeys = defineControl({
  summary: "Accept, reject or delete the very keys that the operator was shown, and give those that changed.",
  args: v.object({ action: v.picklist(["accept", "reject", "delete"]), keys: shownKeys }),
  run: async ({ action, keys: shown }, master) => master.keys[action](await findShown(master, shown)),
});

export const labelKeys = defineControl({
  summary: "Set and remove labels, and give the keys that changed.",
  args: v.object({ keys: shownKeys, set: labelsSchema, remove: listSchema(v.string()) }),
  run: async ({ keys: shown, set, remove }, master) => master.keys.label(await findShown(master, shown), set, remove),
});

export const addKey = defineControl({
  summary: "Accept a key that no minion need have offered.",
  args: v.object({
    id: v.string(),
    publicKey: bytesSchema,
    labels: v.optional(labelsSchema),
    replace: v.optional(v.boolean()),
  }),
  run: ({ id, publicKey, ...options }, master) => master.keys.add(id, publicKey, options),
});

export const rotate = defineControl({
  summary: "Replace the master's key, and give its new fingerprint and the minions that are away.",
  args: v.object({}),
  async run(_, { identity, minions }) {
    const fingerprint = await identity.rotate();
    return { fingerprint, away: (await minions.list()).filter(({ connected }) => !connected).map(({ id }) => id) };
  },
});
