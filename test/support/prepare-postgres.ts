// The one server of the project `postgres`. test/support/stores.ts makes databases on it.
import { startPostgres } from "./postgres.ts";

export async function setup(): Promise<() => Promise<void>> {
  const server = await startPostgres();
  await server.query("create role saltern login createdb password 'swordfish'");
  process.env.TEST_POSTGRES_URL = `postgres://saltern:swordfish@127.0.0.1:${server.port}/postgres`;
  return server.close;
}
