// Server-sent events. Messages are pulled only as the client reads, so a slow one fills no buffer and delays nobody.
import { messageOf, UserError } from "../../shared/errors.ts";
import type { ApiContext } from "./context.ts";

const HEARTBEAT_MS = 15_000;

export interface Message {
  /** A browser that reconnects sends the last one back, as the header `Last-Event-ID`. */
  readonly id?: string | number;
  readonly event?: string;
  /** Salt's own field. */
  readonly tag?: string;
  readonly data: string;
}

function encode({ id, event, tag, data }: Message): string {
  const lines = Object.entries({ id, event, tag }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}: ${String(value).replace(/[\r\n]/g, " ")}\n`,
  );
  return `${lines.join("")}data: ${data.replace(/\r\n?|\n/g, "\ndata: ")}\n\n`;
}

/**
 * Answers with what `source` gives. Its signal is aborted when the client goes, the master stops, or the session ends.
 * It needs `principalOf`. Check what may be refused before calling this: the status is sent at once.
 */
export function eventStream(c: ApiContext, source: (signal: AbortSignal) => AsyncIterable<Message>): Response {
  const headers = { "Content-Type": "text/event-stream;charset=utf-8", "X-Accel-Buffering": "no" };
  if (c.env.incoming.method === "HEAD") return c.body(null, 200, headers);
  const ended = new AbortController();
  const valid = c.var.principal.whileValid(ended.signal);
  const messages = source(valid)[Symbol.asyncIterator]();
  let heartbeat: NodeJS.Timeout | undefined;
  let output: ReadableStreamDefaultController<Uint8Array>;

  function end(close: boolean): void {
    if (ended.signal.aborted) return;
    ended.abort();
    clearInterval(heartbeat);
    if (close) output.close();
    messages.return?.().catch(() => {});
  }

  function send(text: string): void {
    if (!ended.signal.aborted) output.enqueue(Buffer.from(text));
  }

  function fail(error: unknown): void {
    if (!ended.signal.aborted && !(error instanceof UserError)) {
      c.var.master.log.error(`The stream ${c.req.path} failed: ${messageOf(error)}`);
    }
    end(true);
  }

  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      output = controller;
      send("retry: 400\n");
      heartbeat = setInterval(() => output.desiredSize && send(":\n"), HEARTBEAT_MS);
    },
    pull: () => messages.next().then((next) => (next.done ? end(true) : send(encode(next.value))), fail),
    cancel: () => end(false),
  });
  const { outgoing } = c.env;
  valid.addEventListener("abort", () => end(true));
  if (outgoing.destroyed) end(false);
  else outgoing.once("close", () => end(false));
  return c.body(stream, 200, headers);
}
