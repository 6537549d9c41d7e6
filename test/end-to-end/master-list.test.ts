// The minion's side of several masters. These masters share a key and nothing else.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { DirectLink } from "../../minion/daemon/direct-link.ts";
import { type LinkUser, MasterLink } from "../../minion/daemon/link.ts";
import { greetMaster } from "../../minion/daemon/masters.ts";
import { pinnedMaster } from "../../minion/daemon/pin.ts";
import { ownFolder } from "../../shared/config/config.ts";
import { createLogger } from "../../shared/host/log.ts";
import type { Data } from "../../shared/values/value.ts";
import { testContext } from "../support/context.ts";
import { type TestMaster, testMaster } from "../support/master.ts";
import { scratch, until } from "../support/scratch.ts";
import { ScriptedMinion } from "../support/scripted-minion.ts";

type Listener = { readonly port: number };

const nameOf = ({ port }: Listener): string => `127.0.0.1:${port}`;
const minionOf = (masters: Listener[], options = {}) =>
  testContext({ options: { master: masters.map(nameOf), ...options } }).config;

async function twins(options: Record<string, Data> = {}): Promise<[TestMaster, TestMaster]> {
  const first = await testMaster({ auto_accept: true, ...options });
  const pem = fs.readFileSync(`${ownFolder(first.master.config, "keys")}/master.pem`);
  return [first, await testMaster({ auto_accept: true }, scratch({ "etc/saltern/pki/master/master.pem": pem }))];
}

/** Passes each connection to the next backend in turn. A missing one takes the connection, and says nothing. */
async function balancer(...backends: (Listener | undefined)[]) {
  const sockets: net.Socket[] = [];
  let turn = 0;
  const server = net.createServer((socket) => {
    const backend = backends[turn++ % backends.length];
    const far = backend && net.connect(backend.port, "127.0.0.1");
    for (const one of far ? [socket, far] : [socket]) sockets.push(one.on("error", () => socket.destroy()));
    if (far) socket.pipe(far).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const freeze = (): void => {
    for (const socket of sockets) socket.unpipe();
  };
  return { port: (server.address() as net.AddressInfo).port, freeze };
}

/** Keeps a daemon's link up, and gives a test of whether a master serves it. */
function keepLinked(masters: Listener[]): (master: TestMaster) => Promise<unknown> {
  const config = minionOf(masters);
  const link = new MasterLink(config, createLogger("error"));
  onTestFinished(() => link.close());
  const settle: LinkUser["settle"] = async (ask) => {
    await ask("introduce", { process: "one", grains: new Map() });
    await ask("reconcile", { ledger: "one", jobs: [] });
  };
  void link.keepUp({ settle, job: async () => "expired", cancel: () => false });
  return ({ master }) => until("the minion to be served", () => link.isUp && master.links.serving(config.id));
}

test("a daemon moves on when its master stops, and back when the next does", async () => {
  const [first, second] = await twins();
  const servedBy = keepLinked([first, second]);
  await servedBy(first);
  await first.stop();
  await servedBy(second);
  const again = await testMaster({ ret_port: first.port }, first.master.config.root);
  await second.stop();
  await servedBy(again);
});

test("a daemon moves on from a master that greets it and then has no room", async () => {
  const [full, roomy] = await twins({ max_minions: 1 });
  await new ScriptedMinion("other").join(full.port);
  await keepLinked([full, roomy])(roomy);
});

test("behind a balancer, a daemon gets past a master that has gone silent", async () => {
  const [first, second] = await twins({ heartbeat_interval: 0.5 });
  const front = await balancer(first, undefined, second);
  const servedBy = keepLinked([front]);
  await servedBy(first);
  front.freeze();
  await servedBy(second);
});

test("a silent master is not waited for", async () => {
  const [silent, master] = [await balancer(undefined), await testMaster({ auto_accept: true })];
  // Less than the time after which a silent master is given up.
  const link = await DirectLink.open(minionOf([silent, master], { auth_timeout: 19 }));
  onTestFinished(() => link.close());
  expect(await link.request("file.environments", {})).toEqual(["base"]);
});

test("a master that refuses the key is the answer only if no other takes it", async () => {
  const [first, second] = await twins();
  const config = minionOf([first, second]);
  const greet = async (): Promise<string> => {
    const { peer, name, status } = await greetMaster(config);
    peer.close();
    return `${name} ${status}`;
  };
  expect(await greet()).toBe(`${nameOf(first)} accepted`);
  await first.master.keys.reject(await first.master.keys.list());
  expect(await greet()).toBe(`${nameOf(second)} accepted`);
  await second.stop();
  expect(await greet()).toBe(`${nameOf(first)} rejected`);
});

test("one pin serves all who share the key; a stranger, and one left behind by a rotation, are passed over", async () => {
  const [[first, second], stranger] = [await twins(), await testMaster({ auto_accept: true })];
  const config = minionOf([first, stranger, second]);
  const after = async (last: Listener): Promise<string> => {
    const { peer, name } = await greetMaster(config, { last: nameOf(last) });
    peer.close();
    return name;
  };
  expect([await after(second), await after(first)]).toEqual([first, second].map(nameOf));
  const rotated = await first.master.identity.rotate();
  expect([await after(second), await after(first)]).toEqual([first, first].map(nameOf));
  expect(pinnedMaster(config)).toBe(rotated);
  expect(await stranger.master.keys.list()).toEqual([]);
});

test("a command carries on with another master, but does not repeat what may have been done", async () => {
  const [first, second] = await twins();
  const front = await balancer(first);
  const link = await DirectLink.open(minionOf([front, second]));
  onTestFinished(() => link.close());
  const [read, event] = [link.request("file.environments", {}), link.request("event", { tag: "x", data: 1 })];
  void first.stop();
  await expect(event).rejects.toThrow("The connection ended");
  expect(await read).toEqual(["base"]);
  expect(await second.events("x")).toEqual([]);
  await second.stop();
  await expect(link.request("file.environments", {})).rejects.toThrow(/^Lost the master .* Nothing listens/);
});
