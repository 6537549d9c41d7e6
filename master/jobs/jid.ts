const REMEMBERED = 10_000;

export const isJid = (text: string): boolean => /^\d{20}$/.test(text);

/** Salt's job ids, the time in UTC to the microsecond. They only rise, whatever the clock does. */
export class Jids {
  readonly #unused = new Set<string>();
  #last: bigint;

  constructor(last = "0") {
    this.#last = BigInt(last);
  }

  next(): string {
    const now = BigInt(`${new Date().toISOString().replace(/\D/g, "")}000`);
    this.#last = now > this.#last ? now : this.#last + 1n;
    if (this.#unused.size >= REMEMBERED) this.#unused.clear();
    const jid = String(this.#last);
    this.#unused.add(jid);
    return jid;
  }

  /** True if no job can have this id yet, which saves a look in the store. It is true only once. */
  claim(jid: string): boolean {
    return this.#unused.delete(jid);
  }
}
