// A command's link to a master. If that master goes, the command carries on with another.
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { LinkClosedError } from "../../shared/protocol/peer.ts";
import { ONCE_ONLY } from "./local.ts";
import { describeStatus, type Greeted, greetMasterOnce } from "./masters.ts";

/** So that a request which itself ends each link does not go round for ever. */
const MOST_TRIES = 3;

async function accepted(greeting: Promise<Greeted>, explain: (why: string) => string): Promise<Greeted> {
  const greeted = await greeting.catch((error) => {
    throw error instanceof UserError ? new UserError(explain(error.message)) : error;
  });
  if (greeted.status === "accepted") return greeted;
  greeted.peer.close();
  throw new UserError(describeStatus(greeted));
}

export class DirectLink {
  #moving?: Promise<void>;
  #isClosed = false;

  private constructor(
    private readonly config: Config,
    private greeted: Greeted,
  ) {}

  static async open(config: Config): Promise<DirectLink> {
    const greeted = await accepted(greetMasterOnce(config), (why) => `${why} To work with no master, add --local.`);
    return new DirectLink(config, greeted);
  }

  async request(method: string, params: unknown): Promise<unknown> {
    for (let tries = 1; ; tries++) {
      if (!this.greeted.peer.isOpen && !this.#isClosed) {
        this.#moving ??= this.#move().finally(() => (this.#moving = undefined));
        await this.#moving;
      }
      try {
        return await this.greeted.peer.request(method, params);
      } catch (error) {
        if (!(error instanceof LinkClosedError) || ONCE_ONLY.includes(method) || tries === MOST_TRIES) throw error;
      }
    }
  }

  close(): void {
    this.#isClosed = true;
    this.greeted.peer.close();
  }

  async #move(): Promise<void> {
    const { name, peer } = this.greeted;
    const lost = `Lost the master ${name}: ${await peer.closed}.`;
    this.greeted = await accepted(greetMasterOnce(this.config, name), (why) => `${lost} ${why}`);
    if (this.#isClosed) this.greeted.peer.close();
  }
}
