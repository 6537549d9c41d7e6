// The settings `log_access_file`, `log_error_file` and `collect_stats`.
import type { MiddlewareHandler } from "hono";
import { appendToLog, toFile } from "../../shared/config/logging.ts";
import { messageOf } from "../../shared/errors.ts";
import { type Data, float } from "../../shared/values/value.ts";
import type { Master } from "../services.ts";
import type { ApiContext, ApiEnv } from "./context.ts";
import { type Settings, settingError } from "./settings.ts";

function openLog({ config, log }: Master, settings: Settings, name: "log_access_file" | "log_error_file") {
  const file = settings[name];
  if (!file) return undefined;
  try {
    appendToLog(file, "");
  } catch (error) {
    throw settingError(config, `'${name}' cannot be written: ${messageOf(error)}.`);
  }
  const sink = toFile(
    file,
    (_, line) => line,
    (_, complaint) => log.warning(complaint),
  );
  return (line: string): void => sink("info", line);
}

const quoted = (text = ""): string => JSON.stringify(text);

/** The client is told which of its values was wrong, as in `must be a mapping, not 'x'`. That may be a password. */
const withoutValues = (message: string): string => message.replace(/( must be .*?), not .*/s, "$1.");

/** The start of a line in Apache's format. The query is left out, for it may hold a token. */
function describe(c: ApiContext): string {
  const [, day, month, year, clock] = new Date().toUTCString().split(" ");
  const user = c.get("principal")?.name.replace(/[^!-~]/g, "_") ?? "-";
  const { method, url = "", httpVersion } = c.env.incoming;
  const request = quoted(`${method} ${url.split("?")[0]} HTTP/${httpVersion}`);
  return `${c.var.address} - ${user} [${day}/${month}/${year}:${clock} +0000] ${request} ${c.res.status}`;
}

/** What this master has served since it started. */
export class Traffic {
  readonly #started = Date.now();
  readonly #count = { open: 0, requests: 0, milliseconds: 0, read: 0, written: 0 };
  readonly #accessLog: ReturnType<typeof openLog>;
  readonly #errorLog: ReturnType<typeof openLog>;

  constructor(
    master: Master,
    private readonly settings: Settings,
  ) {
    this.#accessLog = openLog(master, settings, "log_access_file");
    this.#errorLog = openLog(master, settings, "log_error_file");
  }

  readonly watch: MiddlewareHandler<ApiEnv> = async (c, next) => {
    const { incoming, outgoing } = c.env;
    const { socket } = incoming;
    const [began, before, count] = [Date.now(), socket.bytesWritten, this.#count];
    const closed = new Promise((resolve) => outgoing.once("close", resolve));
    count.open++;
    count.requests++;
    await next();
    if (c.error) this.#errorLog?.(`${describe(c)} ${quoted(withoutValues(c.error.message))}`);
    void closed.then(() => {
      const written = socket.bytesWritten - before;
      count.open--;
      count.milliseconds += Date.now() - began;
      count.read += incoming.complete ? Number(incoming.headers["content-length"] ?? 0) : 0;
      count.written += written;
      const referrer = incoming.headers.referer?.split("?")[0];
      this.#accessLog?.(`${describe(c)} ${written} ${quoted(referrer)} ${quoted(incoming.headers["user-agent"])}`);
    });
  };

  /** Under CherryPy's names. */
  statistics(): Data {
    if (!this.settings.collect_stats) return { Enabled: false };
    const { open, requests, milliseconds, read, written } = this.#count;
    const uptime = Math.max(Date.now() - this.#started, 1) / 1000;
    return {
      Enabled: true,
      "Bytes Read/Request": float(read / requests),
      "Bytes Read/Second": float(read / uptime),
      "Bytes Written/Request": float(written / requests),
      "Bytes Written/Second": float(written / uptime),
      "Current Time": float(Date.now() / 1000),
      "Current Requests": open,
      "Requests/Second": float(requests / uptime),
      "Start Time": float(this.#started / 1000),
      "Total Bytes Read": read,
      "Total Bytes Written": written,
      "Total Requests": requests,
      "Total Time": float(milliseconds / 1000),
      Uptime: float(uptime),
    };
  }
}
