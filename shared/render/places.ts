import type { Place } from "../errors.ts";
import type { Dict, Value } from "../values/value.ts";

/** Where the keys of loaded mappings and the items of loaded lists were written. It knows containers by identity. */
export class Places {
  readonly #lines = new Map<Dict | Value[], Map<Value, number>>();

  /** `origin` gives the place that a line of the loaded text came from. */
  constructor(readonly origin: (line: number) => Place) {}

  record(container: Dict | Value[], key: Value, line: number): void {
    const lines = this.#lines.get(container);
    if (lines) lines.set(key, line);
    else this.#lines.set(container, new Map<Value, number>().set(key, line));
  }

  /** The place of a mapping's key, or of a list's item by its index. */
  of(container: Dict | Value[], key: Value): Place | undefined {
    const line = this.#lines.get(container)?.get(key);
    return line === undefined ? undefined : this.origin(line);
  }
}
