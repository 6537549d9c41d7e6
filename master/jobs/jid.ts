import { UserError } from "../../shared/errors.ts";

const REMEMBERED = 10_000;

export const isJid = (text: string): boolean => /^\d{20}$/.test(text);

/** Salt's job ids, the time in UTC to the microsecond. They only rise, whatever the clock does. */
export class Jids {
  readonly #unused = new Set<string>();
  #last: bigint;

  /** In a cluster, each master takes only the ids of its slot. */
  constructor(
    last = "0",
    private readonly share = { slot: 0, slots: 1 },
  ) {
    this.#last = BigInt(last);
  }

  next(): string {
    const now = BigInt(`${new Date().toISOString().replace(/\D/g, "")}000`);
    const [slot, slots] = [BigInt(this.share.slot), BigInt(this.share.slots)];
    const earliest = now > this.#last ? now : this.#last + 1n;
    this.#last = earliest + ((slots + slot - (earliest % slots)) % slots);
    if (this.#unused.size >= REMEMBERED) this.#unused.clear();
    const jid = String(this.#last);
    this.#unused.add(jid);
    return jid;
  }

  /** True if no job can have this id yet, which saves a look in the store. It is true only once. */
  claim(jid: string): boolean {
    if (!isJid(jid)) throw new UserError(`'${jid}' is not a job id, which is twenty digits.`);
    return this.#unused.delete(jid);
  }
}
