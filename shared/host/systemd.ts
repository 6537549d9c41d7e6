// Tells systemd how a daemon is doing. Node has no Unix datagram sockets, so `systemd-notify` carries each message.
import { messageOf } from "../errors.ts";
import { exec } from "./exec.ts";
import type { Logger } from "./log.ts";

const LIMIT_SECONDS = 30;

/** Outside a unit of `Type=notify` it does nothing. Messages arrive in order, and none throws. */
export class ServiceManager {
  readonly socket = process.env.NOTIFY_SOCKET;
  #last: Promise<void> = Promise.resolve();

  constructor(private readonly log: Logger) {
    // With NotifyAccess=all, any program that a job starts could otherwise speak for the unit.
    delete process.env.NOTIFY_SOCKET;
  }

  ready(status: string): Promise<void> {
    return this.#send(status, "READY=1");
  }

  /** To be followed by `ready`, however the reload ends. */
  reloading(): Promise<void> {
    return this.#send("Reloading", "RELOADING=1", `MONOTONIC_USEC=${process.hrtime.bigint() / 1000n}`);
  }

  stopping(): Promise<void> {
    return this.#send("Stopping", "STOPPING=1");
  }

  status(status: string): Promise<void> {
    return this.#send(status);
  }

  #send(status: string, ...fields: string[]): Promise<void> {
    if (!this.socket) return this.#last;
    const argv = ["systemd-notify", ...fields, `STATUS=${status.replace(/\s+/g, " ")}`];
    const options = { env: { NOTIFY_SOCKET: this.socket }, check: true, timeoutSeconds: LIMIT_SECONDS };
    this.#last = this.#last.then(async () => {
      await exec(argv, options).catch((error) => this.log.error(`systemd could not be told: ${messageOf(error)}`));
    });
    return this.#last;
  }
}
