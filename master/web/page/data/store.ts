import { useEffect, useState } from "preact/hooks";

/** A value outside the tree of components, which those that use it follow. */
export class Store<Value> {
  readonly #listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, show] = useState(store.value);
  useEffect(() => {
    show(store.value);
    return store.listen(() => show(store.value));
  }, [store]);
  return store.value;
}

/** A tab that is out of sight asks for nothing, and leaves the browser's few connections to the others. */
export const visible = new Store(!document.hidden);
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));
