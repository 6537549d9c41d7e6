// A daemon's side of the talk with its keeper (keeper.ts). A keeper may be of any earlier release, so these never change.
import type { Logger } from "../../shared/host/log.ts";

/** Set for a kept daemon: `trial`, or `installed`. */
export const KEPT = "SALTERN_KEPT";

/** The status with which a kept daemon asks its keeper to try the upgrade that is on record. */
export const TRY_UPGRADE = 75;

export type ToKeeper = { readonly connected: true } | { readonly trouble: string };
export type FromKeeper = { readonly installed: string } | { readonly reload: true };

export class Kept {
  #isOnTrial: boolean;
  #onInstalled = (): void => {};
  readonly #installed = new Promise<void>((resolve) => {
    this.#onInstalled = resolve;
  });

  /** Undefined for a daemon that has no keeper. */
  static find(): Kept | undefined {
    const how = process.env[KEPT];
    delete process.env[KEPT];
    return how && process.send ? new Kept(how === "trial") : undefined;
  }

  private constructor(isOnTrial: boolean) {
    this.#isOnTrial = isOnTrial;
  }

  get isOnTrial(): boolean {
    return this.#isOnTrial;
  }

  /** The service is the keeper's process, so this one ends with it. */
  obey(give: (order: "stop" | "reload") => void): void {
    if (!process.connected) give("stop");
    process.on("disconnect", () => give("stop"));
    process.on("message", (message: FromKeeper) => {
      if ("reload" in message) give("reload");
      if (!("installed" in message)) return;
      // Workers are started from this path, and the file has been moved.
      process.execPath = message.installed;
      this.#isOnTrial = false;
      this.#onInstalled();
    });
  }

  /** Returns once this binary is the installed one. Until then the daemon takes no job. */
  async connected(): Promise<void> {
    if (!this.#isOnTrial) return;
    await this.#send({ connected: true });
    await this.#installed;
  }

  /** The last trouble goes to the master, as the reason for a rollback. */
  async complain(trouble: string): Promise<void> {
    if (this.#isOnTrial) await this.#send({ trouble });
  }

  overhearing(log: Logger): Logger {
    const warning = (message: string): void => {
      log.warning(message);
      void this.complain(message);
    };
    return { ...log, warning };
  }

  #send(message: ToKeeper): Promise<unknown> {
    return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve));
  }
}
