// The API of two masters in this process, on one database.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ownFolder } from "../../shared/config/config.ts";
import { ADDRESS, answeringMinion, asker, loginOf } from "../../test/support/access.ts";
import { CLIENTS, EVERYTHING, messagesOf } from "../../test/support/api.ts";
import { testMaster } from "../../test/support/master.ts";
import { claimPort } from "../../test/support/ports.ts";
import { scratch } from "../../test/support/scratch.ts";
import { databaseOf, queryAt } from "../../test/support/stores.ts";

/** Two masters, and the token of a session that was opened on the first. */
async function pair() {
  const root = scratch({ users: `ann:${loginOf("ann").password}\n` });
  const store = await databaseOf(root);
  const options = async () => ({
    store,
    rest_cherrypy: { host: ADDRESS, port: await claimPort() },
    netapi_enable_clients: CLIENTS,
    external_auth: { file: { "^filename": `${root}/users`, ann: EVERYTHING } },
  });
  const a = await testMaster(await options(), root);
  const key = `${ownFolder(a.master.config, "keys")}/store.key`;
  const b = await testMaster(await options(), scratch({ [path.relative(root, key)]: fs.readFileSync(key, "utf8") }));
  const token = (await (await asker(a))("/login", loginOf("ann"))).headers.get("X-Auth-Token") ?? "";
  return { a, b, store, askA: await asker(a, token), askB: await asker(b, token) };
}

test("a session of one master runs a job and hears of it on the other, until it ends", async () => {
  const { a, askA, askB } = await pair();
  await answeringMinion(a, "web1");
  const events = messagesOf(await askB("/events"));
  const ping = await askB("/", { client: "local", tgt: "*", fun: "test.ping" });
  expect(await ping.json()).toEqual({ return: [{ web1: "from web1" }] });
  await askA("/hook/built", {});
  const tags: string[] = [];
  for await (const { tag = "" } of events) {
    tags.push(tag);
    if (tag === "salt/netapi/hook/built") await askA("/logout", {});
  }
  expect(tags).toEqual(expect.arrayContaining([expect.stringMatching(/ret\/web1$/), "salt/netapi/hook/built"]));
  expect((await askB("/jobs")).status).toBe(401);
});

test("a run of one master is repeated, followed and cancelled on the other", async () => {
  const { a, askA, askB } = await pair();
  // In place of a worker: a run that lasts until it is cancelled.
  a.master.workers.run = async (_task, { cancel }, { onAsk }) => {
    if (!cancel) await onAsk({ kind: "cancel" });
    return { value: "Stopped.", retcode: 1 };
  };
  const body = { sls: "deploy", idempotencyKey: "build-1" };
  const { run } = await (await askA("/api/v1/runs", body)).json();
  expect(await (await askB("/api/v1/runs", body)).json()).toMatchObject({ run: { id: run.id }, repeated: true });
  const heard: string[] = [];
  for await (const { event, data } of messagesOf(await askB(`/api/v1/runs/${run.id}/follow`))) {
    if (!data) continue;
    if (!heard.length) expect((await askB(`/api/v1/runs/${run.id}/cancel`, {})).status).toBe(200);
    heard.push(event ?? JSON.parse(data).run.status);
  }
  expect([...new Set(heard)]).toEqual(["running", "cancelled", "end"]);
});

test("a master that loses its lease drops its streams and its port, and has the port again in its next life", async () => {
  const { b, store, askB } = await pair();
  const stream = (await askB("/events")).text().then(
    () => "ended",
    () => "ended",
  );
  await queryAt(store, `delete from masters where id = '${b.master.cluster.self}'`);
  await b.master.bus.fire("stale", {}).catch(() => {});
  await b.expelled;
  expect(await stream).toBe("ended");
  await expect(askB("/")).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
  await b.restart();
  expect((await askB("/jobs")).status).toBe(200);
});
