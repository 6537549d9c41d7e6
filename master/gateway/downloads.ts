// The one thing that the port serves over plain HTTPS: the minion's executable, to the holder of a join token.
import fs from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { DOWNLOAD_PATH } from "../../shared/protocol/messages.ts";
import type { Stranger } from "./strangers.ts";

const LIMITS = { count: 64, silenceMs: 30_000, totalMs: 3_600_000 };

/** The file for a token that is good, and undefined for any other. It throws if there is no file. */
export type FileFor = (token: string) => Promise<string | undefined>;

type Handler = (request: IncomingMessage, response: ServerResponse, stranger: Stranger | undefined) => Promise<void>;

async function send(file: string, response: ServerResponse): Promise<void> {
  const handle = await fs.promises.open(file);
  try {
    const { size } = await handle.stat();
    response.writeHead(200, {
      connection: "close",
      "content-type": "application/octet-stream",
      "content-length": size,
    });
    response.setTimeout(LIMITS.silenceMs, () => response.destroy());
    // A client that leaves is no fault of ours.
    const signal = AbortSignal.timeout(LIMITS.totalMs);
    await pipeline(handle.createReadStream({ autoClose: false }), response, { signal }).catch(() => {});
  } finally {
    await handle.close();
  }
}

export function downloads(fileFor: FileFor, onError: (error: unknown) => void): Handler {
  let running = 0;
  return async (request, response, stranger) => {
    const refuse = (status: number): void => void response.writeHead(status, { connection: "close" }).end();
    if (!stranger || request.method !== "GET" || request.url !== DOWNLOAD_PATH) return refuse(404);
    const token = /^Bearer (\S+)$/.exec(request.headers.authorization ?? "")?.[1];
    try {
      const file = token && (await fileFor(token));
      if (!file) return refuse(403);
      if (running >= LIMITS.count) return refuse(503);
      stranger.release();
      running++;
      await send(file, response).finally(() => running--);
    } catch (error) {
      onError(error);
      if (!response.headersSent) refuse(404);
    }
  };
}
