import { type DatabaseConnection, type Dialect, Kysely } from "kysely";
import type { Database } from "./store.ts";

/** Kysely over one connection, whose transactions are the commit queue's. */
export function queriesOver(
  dialect: Omit<Dialect, "createDriver">,
  executeQuery: DatabaseConnection["executeQuery"],
): Database {
  const nothing = async (): Promise<void> => {};
  const refuse = (): never => {
    throw new Error("Every store.write is a transaction already.");
  };
  const connection: DatabaseConnection = {
    executeQuery,
    streamQuery() {
      throw new Error("The store does not stream: read in pages.");
    },
  };
  return new Kysely({
    dialect: {
      ...dialect,
      createDriver: () => ({
        init: nothing,
        acquireConnection: async () => connection,
        releaseConnection: nothing,
        beginTransaction: refuse,
        commitTransaction: refuse,
        rollbackTransaction: refuse,
        destroy: nothing,
      }),
    },
  });
}
