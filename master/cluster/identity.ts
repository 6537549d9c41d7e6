// The masters of a cluster show one TLS key, so that a minion's pin holds for all. The first brings its own.
import type { Keeping } from "../gateway/certificate.ts";
import type { Store } from "../store/store.ts";
import type { Messages } from "./messages.ts";
import type { Topic } from "./topic.ts";

const ROTATED: Topic<string> = { name: "identity" };

export const sharedIdentity = (store: Store, messages: Messages): Keeping => ({
  agree: (own, replaced) =>
    store.write(async (db) => {
      const row = await db.selectFrom("cluster_identity").select("pem").executeTakeFirst();
      const held = row && store.unseal<string>(row.pem);
      if (held !== undefined && held !== replaced) return held;
      await db.deleteFrom("cluster_identity").execute();
      await db
        .insertInto("cluster_identity")
        .values({ pem: store.seal(own) })
        .execute();
      await messages.tellIn(db, ROTATED, own);
      return own;
    }),
  onChange(take) {
    messages.on(ROTATED, (heard) => {
      for (const { body } of heard) take(body);
    });
  },
});
