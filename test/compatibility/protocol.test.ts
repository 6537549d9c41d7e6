// A master serves the minions of every earlier release. version-N/frames.txt is a conversation as it went over the wire
// in that version, and is never recorded again: if this fails, the change breaks minions that are in use.
// The minion's end is spelled out here, so that it does not follow the code that it checks.
import { generateKeyPairSync, sign } from "node:crypto";
import { on, once } from "node:events";
import fs from "node:fs";
import tls from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { decode, encode } from "../../shared/protocol/codec.ts";
import { PROTOCOL_VERSION } from "../../shared/protocol/messages.ts";
import { toDict } from "../../shared/values/value.ts";
import { ScriptedMinion } from "../support/scripted-minion.ts";
import { EVERY_KIND, JID, JOB, masterOfTheRecording } from "./scene.ts";

const BEAT = 6;
/** Fields whose values differ from one conversation to the next. */
const PASSING = ["release", "stamp", "startBy"];

function recording(version: number) {
  const lines = fs
    .readFileSync(new URL(`version-${version}/frames.txt`, import.meta.url), "utf8")
    .trim()
    .split("\n");
  return lines
    .map((line) => line.split(/ +/))
    .map(([from, what, bytes]) => ({ from, what, bytes: Buffer.from(bytes, "base64") }));
}

/** What a frame must still hold. It may hold more. */
function pattern(data: unknown): unknown {
  if (Array.isArray(data)) return data.constructor === Array ? data.map(pattern) : data;
  if (data?.constructor !== Object) return data;
  return Object.fromEntries(
    Object.entries(data).map(([name, value]) => [
      name,
      PASSING.includes(name) ? expect.any(value.constructor) : pattern(value),
    ]),
  );
}

/** The recorded `hello` has bytes of 1 for the key and of 2 for the proof, which holds for one TLS session only. */
function signed(hello: Buffer, socket: tls.TLSSocket): Buffer {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const material = socket.exportKeyingMaterial(32, "EXPORTER-saltern-minion-proof", Buffer.alloc(0));
  const proof = sign(
    null,
    Buffer.concat([Buffer.from("saltern minion proof\0"), material, Buffer.from("old")]),
    privateKey,
  );
  const frame = Buffer.from(hello);
  frame.set(publicKey.export({ type: "spki", format: "der" }).subarray(-32), hello.indexOf(Buffer.alloc(32, 1)));
  frame.set(proof, hello.indexOf(Buffer.alloc(64, 2)));
  return frame;
}

const versions = Array.from({ length: PROTOCOL_VERSION }, (_, index) => index + 1);

test.each(versions)("a minion of protocol %i is served as it was", async (version) => {
  const { master, port } = await masterOfTheRecording();
  const socket = tls.connect({ host: "127.0.0.1", port, rejectUnauthorized: false });
  onTestFinished(() => void socket.destroy());
  await once(socket, "secureConnect");
  const ws = new WebSocket("ws://master/saltern/minion", { createConnection: () => socket, perMessageDeflate: false });
  const frames = on(ws, "message");
  await once(ws, "open");
  for (const { from, what, bytes } of recording(version)) {
    if (from === "minion") {
      ws.send(what === "hello" ? signed(bytes, socket) : bytes);
      continue;
    }
    if (what === "job") await master.jobs.publish(JOB);
    if (what === "cancel") void master.jobs.cancel(JID, { force: true });
    let frame: unknown[];
    do frame = decode((await frames.next()).value[0]) as unknown[];
    while (frame[0] === BEAT);
    const wanted = decode(bytes) as unknown[];
    // Of an error only the kind counts, and not the wording.
    if (what === "error") expect([frame[0], frame[1], frame[2][0]]).toEqual([wanted[0], wanted[1], wanted[2][0]]);
    else expect(frame, what).toMatchObject(pattern(wanted));
  }
  expect((await master.minions.get("old"))?.grains).toStrictEqual(EVERY_KIND);
  expect((await master.jobs.find(JID))?.replies).toMatchObject([{ status: "succeeded", value: EVERY_KIND }]);
});

test("every kind of value is still written as version 1 reads it", () => {
  const grains = recording(1).find(({ what }) => what === "grains");
  expect(grains?.bytes.includes(encode(EVERY_KIND))).toBe(true);
});

test("a minion of a later protocol is told to have the master upgraded", async () => {
  const minion = await new ScriptedMinion("new").open((await masterOfTheRecording()).port);
  const hello = {
    version: PROTOCOL_VERSION + 1,
    id: "new",
    publicKey: Buffer.alloc(32),
    proof: Buffer.alloc(64),
    more: toDict(),
  };
  await expect(minion.link.peer.request("hello", hello)).rejects.toThrow(
    `This minion is newer than its master: it speaks protocol ${PROTOCOL_VERSION + 1}`,
  );
});
