import type { Store } from "../store/store.ts";

/** Whoever asks has not proved who it is, so it cannot make the master write more often than this. */
const REST_MS = 1000;

/** Gives a check that throws unless the store takes a synced write. */
export function healthCheck(store: Store): () => Promise<unknown> {
  let latest: Promise<unknown> | undefined;
  // Sealed anew, the canary has other bytes, so the database cannot skip the write.
  const write = (): Promise<unknown> =>
    store
      .write((db) =>
        db
          .updateTable("store_version")
          .set({ canary: store.seal(null) })
          .execute(),
      )
      .finally(() => setTimeout(() => (latest = undefined), REST_MS).unref());
  return () => (latest ??= write());
}
