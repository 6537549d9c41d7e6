// A master in the test's own process whose users come from a file, and scripted minions that answer every job.
import { accessOf, type Principal } from "../../master/access/access.ts";
import { serveApi } from "../../master/api/server.ts";
import { tryRegexes } from "../../master/worker/targets.tasks.ts";
import type { Call, Target } from "../../shared/functions/fleet.ts";
import { toJson } from "../../shared/values/json.ts";
import { type Data, toDict, toValue, type Value } from "../../shared/values/value.ts";
import { type TestMaster, testMaster } from "./master.ts";
import { scratch } from "./scratch.ts";
import { ScriptedMinion } from "./scripted-minion.ts";

export const ADDRESS = "127.0.0.1";

export const callOf = (name: string, args: Value[] = [], kwargs: Record<string, Data> = {}): Call => ({
  function: name,
  args,
  kwargs: toDict(kwargs),
});

export const targetOf = (expression: Value, type = "glob"): Target => ({ expression, type });

export const textOf = (data: unknown): string => toJson(toValue(data as Data));

export const loginOf = (username: string) => ({ eauth: "file", username, password: `${username}-pass` });

export async function masterWithUsers(users: Record<string, Data>, options: Record<string, Data> = {}) {
  const lines = Object.keys(users).map((name) => `${name}:${loginOf(name).password}\n`);
  const root = scratch({ users: lines.join("") });
  const site = await testMaster(
    { external_auth: { file: { "^filename": `${root}/users`, ...users } }, ...options },
    root,
  );
  // It has no workers, and a busy machine hands even a plain regular expression to one.
  site.master.workers.run = async (name, trial) => {
    if (name !== "targets.tryRegexes") throw new Error(`The task ${name} needs a worker.`);
    return tryRegexes.run(trial, undefined);
  };
  const access = accessOf(site.master);
  const as = (name: string): Promise<Principal> => access.authenticate(loginOf(name), ADDRESS);
  return { ...site, access, as };
}

/** Asks the API of a master in this process: with `json` by POST. */
export async function asker({ master }: TestMaster, token = "") {
  const url = await serveApi(master);
  return (path: string, json?: unknown): Promise<Response> =>
    fetch(url + path, {
      method: json === undefined ? "GET" : "POST",
      body: JSON.stringify(json),
      // A connection that is kept would fail a request to the next master on its port.
      headers: { "X-Auth-Token": token, "Content-Type": "application/json", Connection: "close" },
    });
}

/** It answers `from ID` to all but `test.sleep`, which it never ends. */
export async function answeringMinion({ master, port }: TestMaster, id: string, grains = {}): Promise<ScriptedMinion> {
  const minion = new ScriptedMinion(id);
  await minion.greet(port);
  await master.keys.accept((await master.keys.list()).filter((key) => key.id === id));
  minion.onJob = ({ jid, call }) => {
    if (call.function !== "test.sleep") setImmediate(() => minion.answer(jid, `from ${id}`).catch(() => {}));
    return "started";
  };
  return minion.join(port, { grains });
}
