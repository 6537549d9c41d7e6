// The HTTP client. It is node:http and not fetch, which takes no certificates and costs megabytes to load.
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { codeOf, messageOf, UserError } from "../errors.ts";

export interface HttpRequest {
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Uint8Array;
  /** In place of `body`, for one that is too large to hold. */
  readonly stream?: Readable;
  /** Connect to this Unix socket, and not to the address's host. */
  readonly socketPath?: string;
  /** For connecting, and for each silence after that. Default 60. */
  readonly timeoutSeconds?: number;
  readonly signal?: AbortSignal;
  readonly followRedirects?: boolean;
  /** False accepts any certificate. */
  readonly verify?: boolean;
  /** PEM: the authorities to trust, and a client certificate with its key. */
  readonly ca?: string | Buffer;
  readonly cert?: string | Buffer;
  readonly key?: string | Buffer;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

const MAX_REDIRECTS = 10;
const MAX_BODY_BYTES = 100 * 1024 * 1024;

function parse(url: string, base?: URL): URL {
  const parsed = URL.canParse(url, base?.href) ? new URL(url, base) : undefined;
  if (parsed?.protocol === "http:" || parsed?.protocol === "https:") return parsed;
  throw new UserError(`'${url.replace(/\/\/[^/]*@/, "//")}' is not an http:// or https:// address.`);
}

/** Only the origin is named: a path, a query or a user may hold a secret. */
const failure = (url: URL, error: unknown): UserError =>
  new UserError(`The request to ${url.origin} failed: ${messageOf(error) || codeOf(error)}`);

async function send(url: URL, options: HttpRequest): Promise<IncomingMessage> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const { method, body, stream, socketPath, signal, ca, cert, key, timeoutSeconds = 60 } = options;
  const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
  const headers = { "user-agent": "Saltern", ...length, ...options.headers };
  const tls = { ca, cert, key, rejectUnauthorized: options.verify !== false };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request(
      url,
      { method, headers, socketPath, signal, agent: false, timeout: timeoutSeconds * 1000, ...tls },
      resolve,
    );
    sent.on("timeout", () => sent.destroy(new Error(`no answer in ${timeoutSeconds} s`)));
    sent.on("error", reject);
    if (stream) stream.on("error", (error) => sent.destroy(error)).pipe(sent);
    else sent.end(body);
  }).catch((error) => Promise.reject(failure(url, error)));
}

/** The response, to be read as a stream. Any status is an answer; only a request that gets none throws. */
export async function openRequest(address: string, first: HttpRequest = {}): Promise<IncomingMessage> {
  let [url, options] = [parse(address), first];
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await send(url, options);
    const { statusCode = 0, headers } = response;
    const moved = [301, 302, 303, 307, 308].includes(statusCode) && options.followRedirects !== false;
    if (!moved || !headers.location) return response;
    response.destroy();
    const next = parse(headers.location, url);
    if (statusCode < 307 && options.method !== "HEAD") options = { ...options, method: "GET", body: undefined };
    if (next.origin !== url.origin) {
      const kept = Object.entries(options.headers ?? {}).filter(
        ([name]) => !/^(authorization|cookie|host)$/i.test(name),
      );
      options = { ...options, headers: Object.fromEntries(kept) };
    }
    url = next;
  }
  throw failure(url, `over ${MAX_REDIRECTS} redirects`);
}

/** Like `openRequest`, with the body read whole. */
export async function request(address: string, options: HttpRequest = {}): Promise<HttpResponse> {
  const response = await openRequest(address, options);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response) {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) throw new Error("the answer is over 100 MiB");
      chunks.push(chunk);
    }
  } catch (error) {
    throw failure(parse(address), error);
  }
  return { status: response.statusCode ?? 0, headers: response.headers, body: Buffer.concat(chunks) };
}
