// Peers that ask too much or read too little cost the master a bounded amount, and hold back no other.
import net from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { streamChannel } from "../../shared/protocol/channel.ts";
import { CHUNK_BYTES } from "../../shared/protocol/messages.ts";
import { Peer } from "../../shared/protocol/peer.ts";
import { toDict } from "../../shared/values/value.ts";
import { testMaster } from "../../test/support/master.ts";
import { scratch, until } from "../../test/support/scratch.ts";
import { ScriptedMinion } from "../../test/support/scripted-minion.ts";
import type { BusEvent } from "../bus/bus.ts";
import { controlAddress } from "../control/client.ts";

const MIB = 2 ** 20;
const times = <T>(count: number, make: (i: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));

async function twoMinions() {
  const { master, port } = await testMaster({ auto_accept: true }, scratch({ "salt/big": Buffer.alloc(CHUNK_BYTES) }));
  const [unruly, other] = [await new ScriptedMinion("unruly").join(port), await new ScriptedMinion("other").join(port)];
  /** Each of these takes a turn of the master's, in which the unruly one would be served too if it could be. */
  const serveOther = async (count: number): Promise<void> => {
    for (let i = 0; i < count; i++) expect(await other.ask("file.environments", {})).toEqual(["base"]);
  };
  return { master, unruly, other, serveOther };
}

test("a minion that stops reading is not answered further, and loses nothing if it reads again", async () => {
  const { master, unruly, serveOther } = await twoMinions();
  const reads = vi.spyOn(master.files, "cache");
  unruly.link.socket.pause();
  const chunks = times(300, () =>
    unruly.ask("file.read", { path: "big", saltenv: "base", offset: 0 }).then((chunk) => chunk?.bytes.length),
  );
  await until("the first answers", () => reads.mock.calls.length > 0);
  await serveOther(300);
  // The system's own buffers take some.
  expect(reads.mock.calls.length).toBeLessThan(150);
  unruly.link.socket.resume();
  expect(await Promise.all(chunks)).toEqual(times(300, () => CHUNK_BYTES));
});

test("a minion's open requests hold about one message's worth, and the rest stay unread", async () => {
  const { master, unruly, serveOther } = await twoMinions();
  let [asked, finish] = [0, (): void => {}];
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  master.compilePillar = () => {
    asked++;
    return finished.then(() => toDict({}));
  };
  const override = toDict({ ballast: "x".repeat(4 * MIB) });
  const answers = times(25, () => unruly.ask("pillar", { override }));
  await until("64 MiB to be open", () => asked >= 16);
  await serveOther(300);
  expect(asked).toBeLessThan(19);
  finish();
  expect(await Promise.all(answers)).toHaveLength(25);
});

test("one minion's backlog of requests does not come before another's single one", async () => {
  const { master, unruly, other } = await twoMinions();
  const stats = vi.spyOn(master.files, "stat");
  const backlog = times(1000, () => unruly.ask("file.stat", { path: "unruly", saltenv: "base" }));
  await backlog[0];
  await Promise.all([other.ask("file.stat", { path: "other", saltenv: "base" }), ...backlog]);
  expect(stats.mock.calls.findIndex(([path]) => path === "other")).toBeLessThan(500);
});

test("a minion's requests are taken in their order, whatever their size", async () => {
  const { master, unruly } = await twoMinions();
  const after = master.bus.cursor();
  await Promise.all(times(20, (i) => unruly.ask("event", { tag: `app/${i}`, data: "x".repeat(i % 3 ? 1 : 20_000) })));
  const tags: string[] = [];
  for await (const { tag } of master.bus.follow({ after, tag: "app/*" }, AbortSignal.abort())) tags.push(tag);
  expect(tags).toEqual(times(20, (i) => `app/${i}`));
});

test("an event reader that stops reading fills no buffer, holds back no other, and misses nothing", async () => {
  const { master } = await testMaster();
  const count = 300;
  function reader(): { socket: net.Socket; heard: Promise<unknown[]> } {
    const [socket, numbers] = [net.connect(controlAddress(master.config)), [] as unknown[]];
    const peer = new Peer(streamChannel(socket, socket));
    onTestFinished(() => peer.close());
    const onProgress = ({ data }: BusEvent): void => void numbers.push(data.get("i"));
    return { socket, heard: peer.request("events.follow", { after: 0, count }, { onProgress }).then(() => numbers) };
  }
  const [stalled, eager, opened] = [reader(), reader(), vi.spyOn(master.store, "unseal")];
  stalled.socket.pause();
  await Promise.all(times(count, (i) => master.bus.fire("app", { i, ballast: "x".repeat(50_000) })));
  expect(await eager.heard).toEqual(times(count, (i) => i));
  expect(opened.mock.calls.length).toBeLessThan(count * 1.5);
  stalled.socket.resume();
  expect(await stalled.heard).toEqual(times(count, (i) => i));
});
