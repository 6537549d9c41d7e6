import { PassThrough, Writable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import * as v from "valibot";
import { afterEach, expect, test, vi } from "vitest";
import { ArgumentError } from "../errors.ts";
import { Float, int, Tuple, tuple, type Value } from "../values/value.ts";
import { batching, streamChannel } from "./channel.ts";
import { decode, encode, isValue } from "./codec.ts";
import { isMinionId } from "./messages.ts";
import { method, serve, valueSchema } from "./methods.ts";
import { LinkClosedError, Peer, type PeerOptions } from "./peer.ts";

afterEach(() => void vi.useRealTimers());

const scalar = fc.oneof(
  fc.constant(null),
  fc.boolean(),
  fc.maxSafeInteger(),
  fc.bigInt().map(int),
  fc.double({ noInteger: true }),
  fc.integer().map((whole) => new Float(whole)),
  fc.string({ unit: "binary" }),
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
);
const { value } = fc.letrec<{ value: Value }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie("value"), { maxLength: 4 }),
    fc.array(tie("value"), { maxLength: 4 }).map(tuple),
    fc.array(fc.tuple(scalar, tie("value")), { maxLength: 4 }).map((entries) => new Map(entries)),
  ),
}));

/** Shows the order of keys and the kind of each sequence, which `toEqual` overlooks. */
function shapeOf(data: unknown): unknown {
  if (data instanceof Map) return { dict: [...data].map(shapeOf) };
  return Array.isArray(data) ? { [data instanceof Tuple ? "tuple" : "list"]: data.map(shapeOf) } : data;
}

test("values cross with their types and the order of their keys", () => {
  const crosses = fc.property(value, (sent) => {
    const { inner } = decode(encode({ inner: sent })) as { inner: Value };
    expect(isValue(inner)).toBe(true);
    expect(shapeOf(inner)).toStrictEqual(shapeOf(sent));
  });
  fc.assert(crosses, { seed: 1, numRuns: 300 });
});

test("what is not a value, or is too deep, is told apart", () => {
  const deep = Array.from({ length: 600 }).reduce((inner) => [inner], []);
  for (const odd of [{ plain: 1 }, new Map([[{}, 1]]), new Date(), undefined, deep]) {
    expect(isValue(decode(encode([odd])))).toBe(false);
  }
});

function pair(options: PeerOptions = {}, own: PeerOptions = {}): [Peer, Peer, PassThrough] {
  const [there, back] = [new PassThrough(), new PassThrough()];
  return [new Peer(streamChannel(back, there), own), new Peer(streamChannel(there, back, 1 << 20), options), there];
}

test("a request gets its progress, and then its answer or its error", async () => {
  const [asking] = pair({
    async dispatch(name, params, { progress }) {
      if (name === "bad") throw new ArgumentError("No.", { file: "a.sls", line: 3 });
      for (const item of [1, 2]) await progress(item);
      return params;
    },
  });
  const items: unknown[] = [];
  const large = Buffer.alloc(300_000, 7);
  expect(
    large.equals((await asking.request("echo", large, { onProgress: (item) => items.push(item) })) as Buffer),
  ).toBe(true);
  expect(items).toEqual([1, 2]);
  await expect(asking.request("bad")).rejects.toSatisfy(
    (error) => error instanceof ArgumentError && error.place?.line === 3,
  );
});

test("giving up, and a link that ends, both reach the handler", async () => {
  const signals: AbortSignal[] = [];
  const [asking, serving] = pair({
    dispatch: (name, _, { signal }) => name === "ping" || new Promise(() => signals.push(signal)),
  });
  const giveUp = new AbortController();
  const first = asking.request("wait", {}, { signal: giveUp.signal }).catch((error) => error.message);
  const second = asking.request("wait").catch((error) => error);
  giveUp.abort(new Error("enough"));
  await asking.request("ping");
  expect([await first, signals.map(({ aborted }) => aborted)]).toEqual(["enough", [true, false]]);
  serving.close();
  expect([await second, signals[1]?.aborted]).toEqual([expect.any(LinkClosedError), true]);
});

test("a table refuses other methods, and names a bad field without quoting it", async () => {
  const [asking] = pair({
    dispatch: serve({ add: method<number>()({ to: v.number() }) }, { add: ({ to }) => to + 1 }),
  });
  expect(await asking.request("add", { to: 1, later: true })).toBe(2);
  await expect(asking.request("constructor", {})).rejects.toThrow("no method");
  await expect(asking.request("add", { to: "hunter2" })).rejects.toThrow(
    "The request 'add' has a missing or bad 'to'.",
  );
});

test("a value that nests too deeply is refused as that", async () => {
  const [asking] = pair({ dispatch: serve({ keep: method()({ value: valueSchema }) }, { keep: () => {} }) });
  const nested = (depth: number): Value => (depth ? [nested(depth - 1)] : 1);
  await asking.request("keep", { value: nested(500) });
  await expect(asking.request("keep", { value: nested(502) })).rejects.toThrow(
    "The 'value' of the request 'keep' nests over 500 deep.",
  );
});

test("a frame over the limit costs the sender one call, and ends the link of a receiver", async () => {
  const [asking, serving] = pair({ dispatch: () => true }, { maxFrameBytes: 2 << 20 });
  await expect(asking.request("big", Buffer.alloc(3 << 20))).rejects.toThrow("over the limit");
  expect(await asking.request("small")).toBe(true);
  asking.notify("big", Buffer.alloc(1.5 * 2 ** 20));
  expect(await serving.closed).toContain("size limit");
});

test("any bytes in a frame leave the peer standing or closed, and never throw", () => {
  const survives = fc.property(fc.uint8Array({ maxLength: 40 }), fc.boolean(), (bytes, asList) => {
    let deliver = (_frame: Uint8Array): void => {};
    new Peer({ send() {}, close() {}, buffered: () => 0, listen: ({ onFrame }) => (deliver = onFrame) });
    deliver(Buffer.from(asList ? [0x94, 0, 1, ...bytes] : bytes));
  });
  fc.assert(survives, { seed: 2, numRuns: 1000 });
  expect(decode(encode({ a: new Map([[1, 2]]) }))).toEqual({ a: new Map([[1, 2]]) });
});

test("an end that goes silent, or does not read, is hung up on", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const [beating] = pair({}, { heartbeatMs: 1000 });
  vi.advanceTimersByTime(2000);
  expect(beating.isOpen).toBe(true);
  vi.advanceTimersByTime(1000);
  expect(await beating.closed).toContain("silent");

  const writer = new Peer(streamChannel(new PassThrough(), new PassThrough()), { maxBufferedBytes: 100_000 });
  for (let i = 0; i < 10; i++) writer.notify("more", Buffer.alloc(50_000));
  expect(await writer.closed).toContain("does not read");
});

test("an id cannot be a path, a pattern or an escape sequence", () => {
  expect(["web1", "db-2.example.com", "nœud_3", "a b"].filter(isMinionId)).toHaveLength(4);
  expect(["", "..", "a/b", "a,b", "*", "a\n", "a\u001b[0m", " a", "a ", "x".repeat(256)].filter(isMinionId)).toEqual(
    [],
  );
});

test("an unhurried answer leaves with the next frame or heartbeat, and in its order", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  const dispatch = (name, _, incoming) => {
    incoming.isUnhurried = name !== "now";
  };
  const [asking] = pair({ dispatch, heartbeatMs: 1000 });
  const answered: string[] = [];
  const ask = (name) => asking.request(name).then(() => answered.push(name));
  void ask("first");
  await nextTurn();
  expect(answered).toEqual([]);
  await ask("now");
  const last = ask("last");
  await nextTurn();
  expect(answered).toEqual(["first", "now"]);
  vi.advanceTimersByTime(1000);
  await last;

  const [withNoBeats] = pair({ dispatch });
  expect(await withNoBeats.request("at once")).toBeUndefined();
});

test("a turn's many frames leave in few writes, and none stays behind", async () => {
  const writes: number[] = [];
  const output = new Writable({
    writev(chunks, done) {
      writes.push(chunks.length);
      done();
    },
  });
  const channel = batching(streamChannel(new PassThrough(), output), output);
  for (const count of [100, 16, 17]) {
    for (let n = 0; n < count; n++) channel.send(Buffer.of(n));
    await nextTurn();
    expect(writes.splice(0)).toEqual([...Array(16).fill(1), ...(count > 16 ? [count - 16] : [])]);
  }
});
