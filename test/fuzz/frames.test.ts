import { PassThrough } from "node:stream";
import { setImmediate as turn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { streamChannel } from "../../shared/protocol/channel.ts";
import { decode, encode } from "../../shared/protocol/codec.ts";
import { TO_MASTER } from "../../shared/protocol/messages.ts";
import { serve } from "../../shared/protocol/methods.ts";
import { Peer } from "../../shared/protocol/peer.ts";
import { Float, toDict, tuple } from "../../shared/values/value.ts";
import { fuzz } from "../support/fuzz.ts";

const data = toDict({ a: [new Float(1), tuple([1n << 70n, "é"]), Buffer.from("x"), null], b: { c: -1.5 } });
const MESSAGES = [
  [0, 1, "event", { tag: "a", data }],
  [1, 0, "grains", { grains: data }],
  [0, 2, "result", { jid: "1", value: data, retcode: 0 }],
  [3, 1, [2, "why", { file: "f" }]],
  [6, 1.5],
];
const FRAMES = MESSAGES.map((message) => Buffer.from(encode(message)));
const byte = fc.oneof(fc.nat(255), fc.integer({ min: 0xc0, max: 0xdf }), fc.constantFrom(0, 1, 2, 0x42, 0x69, 0x72));
const edits = fc.array(fc.tuple(fc.nat(999), fc.nat(2), fc.array(byte, { maxLength: 5 })), { maxLength: 3 });
const frame = fc.tuple(fc.constantFrom(...FRAMES), edits).map(([good, all]) =>
  all.reduce((made, [place, cut, bytes]) => {
    const at = place % (made.length + 1);
    return Buffer.concat([made.subarray(0, at), Buffer.from(bytes), made.subarray(at + cut)]);
  }, good),
);
const hex = (bytes: Uint8Array): string => Buffer.from(bytes).toString("hex");
const dispatch = serve(
  TO_MASTER,
  Object.fromEntries(Object.keys(TO_MASTER).map((name) => [name, () => null])) as never,
);

fuzz("a damaged frame is answered or ends its link, and harms no later frame", frame, async (bytes) => {
  const faults: unknown[] = [];
  const peer = new Peer(
    { send() {}, close() {}, buffered: () => 0, listen: ({ onFrame }) => queueMicrotask(() => onFrame(bytes)) },
    { dispatch, onFault: (error) => faults.push(error) },
  );
  await turn();
  peer.close();
  expect(faults).toEqual([]);
  expect(FRAMES.map(decode)).toEqual(MESSAGES);
});

fuzz(
  "frames arrive whole however a stream cuts them",
  fc.tuple(fc.array(frame), fc.nat(40)),
  async ([frames, step]) => {
    const [wire, input, received] = [new PassThrough(), new PassThrough(), [] as Uint8Array[]];
    for (const one of frames) streamChannel(wire, wire).send(one);
    streamChannel(input, input).listen({ onFrame: (one) => received.push(one), onBytes() {}, onClose() {} });
    const bytes: Buffer = wire.read() ?? Buffer.alloc(0);
    for (let at = 0; at < bytes.length; at += step + 1) input.write(bytes.subarray(at, at + step + 1));
    await turn();
    expect(received.map(hex)).toEqual(frames.map(hex));
  },
);

test("a few bytes that announce huge lists are refused", () => {
  expect(() => decode(Buffer.from("dd01f00000".repeat(1000), "hex"))).toThrow();
});
