// Salt's tables `salt_returns` and `salt_events`. The same statements fill their jsonb and their text forms.
import fs from "node:fs";
import pg from "pg";
import { messageOf } from "../errors.ts";
import { toJson } from "../values/json.ts";
import { str } from "../values/repr.ts";
import { type Dict, truthy, type Value } from "../values/value.ts";
import { isEvent, type Sender, type Settings } from "./returner.ts";

type Server = Settings<"pgjsonb"> | Settings<"postgres">;

const PATIENCE_MS = 20_000;

/** Strings are matched whole, so that only a bare NaN or Infinity is taken for one. */
const STRING_OR_NON_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity/g;

/** jsonb holds no NUL and no NaN. */
const storable = (value: Value | undefined): string =>
  toJson(value ?? null)
    .replace(/\\u0000|\\./g, (escaped) => (escaped.length > 2 ? "\\ufffd" : escaped))
    .replace(STRING_OR_NON_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`));

function tlsOf({ sslmode, sslrootcert, sslcert, sslkey, sslcrl }: Server): pg.ClientConfig["ssl"] {
  const [ca, cert, key, crl] = [sslrootcert, sslcert, sslkey, sslcrl].map((file) => file && fs.readFileSync(file));
  const rejectUnauthorized = sslmode.startsWith("verify") || (sslmode === "require" && ca !== undefined);
  const anyName = sslmode === "verify-full" ? {} : { checkServerIdentity: () => undefined };
  return { ca, cert, key, crl, rejectUnauthorized, ...anyName };
}

async function open(server: Server, ssl: pg.ClientConfig["ssl"]): Promise<pg.Client> {
  const { host, port, user, db: database } = server;
  const password = "pass" in server ? server.pass : server.passwd;
  const limits = { connectionTimeoutMillis: PATIENCE_MS, query_timeout: PATIENCE_MS };
  const client = new pg.Client({ host, port, user, database, password, ssl, application_name: "saltern", ...limits });
  // A link that breaks fails the query at hand too, and is reported there.
  client.on("error", () => {});
  await client.connect().catch((error) => client.end().then(() => Promise.reject(error)));
  return client;
}

function connect(server: Server): Promise<pg.Client> {
  if (server.sslmode === "disable" || server.host.startsWith("/")) return open(server, false);
  const mayBePlain = server.sslmode === "allow" || server.sslmode === "prefer";
  return open(server, tlsOf(server)).catch((error) =>
    mayBePlain && /SSL/.test(messageOf(error)) ? open(server, false) : Promise.reject(error),
  );
}

function insertOf(record: Dict, masterId: string): [string, string[]] {
  const text = (name: string): string => str(record.get(name) ?? "");
  if (isEvent(record)) {
    const values = [text("tag").slice(0, 255), storable(record.get("data")), masterId];
    return ["INSERT INTO salt_events (tag, data, master_id) VALUES ($1, $2, $3)", values];
  }
  const success = String(truthy(record.get("success")));
  return [
    "INSERT INTO salt_returns (fun, jid, return, id, success, full_ret) VALUES ($1, $2, $3, $4, $5, $6)",
    [text("fun"), text("jid"), storable(record.get("return")), text("id"), success, storable(record)],
  ];
}

export async function postgres(records: readonly Dict[], server: Server, { config }: Sender): Promise<void> {
  const client = await connect(server);
  try {
    await client.query("BEGIN");
    for (const record of records) await client.query(...insertOf(record, config.id));
    await client.query("COMMIT");
  } finally {
    await client.end();
  }
}
