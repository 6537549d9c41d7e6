import { messageOf, UserError } from "../shared/errors.ts";
import type { Job } from "../shared/functions/context.ts";
import type { Logger } from "../shared/host/log.ts";

/** A job id in Salt's form: the time in UTC, to the microsecond. */
export function localJid(): string {
  const micros = String(process.hrtime()[1] % 1000).padStart(3, "0");
  return new Date().toISOString().replace(/\D/g, "") + micros;
}

/** A job, together with the means to stop it and to do what it left for afterwards. */
export class RunningJob implements Job {
  readonly function?: string;
  readonly #later: (() => Promise<void>)[] = [];
  // Made when first asked for: most jobs never look, and loading AbortController takes a millisecond.
  #stopping?: AbortController;
  #ending?: AbortController;

  constructor(
    readonly jid = localJid(),
    readonly user = process.env.SUDO_USER ? `sudo_${process.env.SUDO_USER}` : (process.env.USER ?? "root"),
    asked?: string,
  ) {
    this.function = asked;
  }

  get stopping(): AbortSignal {
    this.#stopping ??= new AbortController();
    return this.#stopping.signal;
  }

  get signal(): AbortSignal {
    this.#ending ??= new AbortController();
    return this.#ending.signal;
  }

  get hasWorkAfterwards(): boolean {
    return this.#later.length > 0;
  }

  afterwards(work: () => Promise<void>): void {
    this.#later.push(work);
  }

  /** Like `afterwards`, but ahead of what is queued, which may be a reboot. */
  firstAfterwards(work: () => Promise<void>): void {
    this.#later.unshift(work);
  }

  /** Lets the current state finish, and starts no other. */
  stop(): void {
    this.#stopping ??= new AbortController();
    this.#stopping.abort(new UserError("The job was cancelled."));
  }

  /** Also ends the commands that it is running. */
  end(): void {
    this.stop();
    this.#ending ??= new AbortController();
    this.#ending.abort(new UserError("The job was ended before it finished."));
  }

  /** To be called once the result is safe. */
  async finish(log: Logger): Promise<void> {
    for (const work of this.#later.splice(0)) {
      await work().catch((error) => log.error(`What job ${this.jid} left for afterwards failed: ${messageOf(error)}`));
    }
  }
}
