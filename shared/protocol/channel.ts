// What a peer talks over: anything that carries whole frames, in order.
import type { Readable, Writable } from "node:stream";
import type { WebSocket } from "ws";

export interface Channel {
  /** `sent` is called when the frame has left this process, or never can. */
  send(frame: Uint8Array, sent?: () => void): void;
  /** Bytes that were given to `send` and have not left yet. */
  buffered(): number;
  /** Called once. `onBytes` says that part of a frame came, so that a slow transfer is not taken for silence. */
  listen(listener: { onFrame(frame: Uint8Array): void; onBytes(): void; onClose(reason: string): void }): void;
  /** What was sent before is still delivered, if the other end takes it soon. */
  close(): void;
}

const MIB = 1024 * 1024;
/** To copy a smaller frame costs less than to write it in two pieces. */
const COPIED_BYTES = 4000;
const FRAMES_APART = 16;
const LINGER_MS = 1000;

/** Frames for more peers than this are not held back, so that the first can work while the last are written. */
const MOST_CORKED = 64;
const corked: Writable[] = [];

function uncorkAll(): void {
  for (const output of corked.splice(0)) output.uncork();
}

/**
 * Makes the frames of one callback, and of the promises that it settles, leave in one system call. Not for a worker's
 * end: it may tell of its progress and run on for long without returning to the event loop.
 */
export function gathering(channel: Channel, output: Writable): Channel {
  return {
    ...channel,
    send(frame, sent) {
      if (!output.writableCorked) {
        if (corked.length === MOST_CORKED) uncorkAll();
        if (corked.push(output) === 1) process.nextTick(uncorkAll);
        output.cork();
      }
      channel.send(frame, sent);
    },
  };
}

/** Once a turn of the event loop has sent a few frames, its others leave together at its end. */
export function batching(channel: Channel, output: Writable): Channel {
  let count = 0;
  const endTurn = (): void => {
    if (count > FRAMES_APART) output.uncork();
    count = 0;
  };
  return {
    ...channel,
    send(frame, sent) {
      if (count === 0) setImmediate(endTurn);
      if (count++ === FRAMES_APART) output.cork();
      channel.send(frame, sent);
    },
  };
}

/** Frames over a byte stream (a socket, a child's pipes, an SSH channel), each after its length in 4 bytes. */
export function streamChannel(input: Readable, output: Writable, maxFrameBytes = 1024 * MIB): Channel {
  return {
    send(frame, sent) {
      const head = Buffer.allocUnsafe(4);
      head.writeUInt32BE(frame.length);
      if (frame.length < COPIED_BYTES) return void output.write(Buffer.concat([head, frame]), sent);
      output.cork();
      output.write(head);
      output.write(frame, sent);
      output.uncork();
    },
    buffered: () => output.writableLength,
    listen({ onFrame, onBytes, onClose }) {
      let chunks: Buffer[] = [];
      let held = 0;
      let needed = 4;
      input.on("data", (chunk: Buffer) => {
        onBytes();
        chunks.push(chunk);
        held += chunk.length;
        if (held < needed) return;
        let bytes = chunks.length === 1 ? chunk : Buffer.concat(chunks);
        for (;;) {
          needed = bytes.length < 4 ? 4 : 4 + bytes.readUInt32BE();
          if (needed - 4 > maxFrameBytes) return void input.destroy(new Error("a frame was over the size limit"));
          if (bytes.length < needed) break;
          onFrame(bytes.subarray(4, needed));
          bytes = bytes.subarray(needed);
        }
        [chunks, held] = [bytes.length ? [bytes] : [], bytes.length];
      });
      for (const stream of new Set([input, output])) stream.on("error", (error: Error) => onClose(error.message));
      for (const event of ["end", "close"]) input.on(event, () => onClose("the other end closed it"));
    },
    close() {
      output.end(() => input.destroy());
      setTimeout(() => input.destroy(), LINGER_MS).unref();
    },
  };
}

/** Frames over an open WebSocket. `socket` is the connection below it. */
export function webSocketChannel(ws: WebSocket, socket?: Readable): Channel {
  return {
    send: (frame, sent) => ws.send(frame, sent),
    buffered: () => ws.bufferedAmount,
    listen({ onFrame, onBytes, onClose }) {
      socket?.on("data", onBytes);
      ws.on("message", (frame) => onFrame(frame as Buffer));
      ws.on("error", (error) => onClose(error.message));
      ws.on("close", () => onClose("the other end closed it"));
    },
    close() {
      ws.close();
      setTimeout(() => ws.terminate(), LINGER_MS).unref();
    },
  };
}
