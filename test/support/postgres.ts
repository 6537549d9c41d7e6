// A PostgreSQL server of a test's own, in a scratch folder. The machine's own clusters are never touched.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import pg from "pg";
import { afterAll, beforeAll } from "vitest";
import { accountOf } from "../../shared/host/accounts.ts";
import { which } from "../../shared/host/exec.ts";
import { needs } from "./needs.ts";
import { claimPort } from "./ports.ts";
import { until } from "./scratch.ts";

const DEBIAN = "/usr/lib/postgresql";

function programFolder(): string | undefined {
  const versions = fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const initdb = [...versions.map((version) => `${DEBIAN}/${version}/bin/initdb`), "initdb"].map((one) => which(one));
  const found = initdb.find(Boolean);
  return found && path.dirname(fs.realpathSync(found));
}

export const needsPostgres = (): boolean => needs("a PostgreSQL server", programFolder() !== undefined);

export interface Postgres {
  /** The folder of its socket, where the role `postgres` needs no password. On loopback every role needs one. */
  readonly folder: string;
  readonly port: number;
  /** Where psql is. */
  readonly programs: string;
  /** Runs SQL as `postgres`, and gives the rows of a single statement. */
  query(sql: string, database?: string): Promise<Record<string, unknown>[]>;
  /** Ends it as a crash would. */
  crash(): Promise<void>;
  /** Starts it again. */
  start(): Promise<void>;
  close(): Promise<void>;
}

export async function startPostgres({ fsync = false } = {}): Promise<Postgres> {
  const [programs = "", port] = [programFolder(), await claimPort()];
  // The server refuses to run as root, and another user may not be able to enter root's TMPDIR.
  const owner = process.getuid?.() === 0 ? accountOf("nobody") : undefined;
  const folder = fs.mkdtempSync(path.join(owner ? "/tmp" : os.tmpdir(), "saltern-pg-"));
  fs.chmodSync(folder, 0o755);
  if (owner) fs.chownSync(folder, owner.uid, owner.gid);
  const how = { uid: owner?.uid, gid: owner?.gid, cwd: folder, env: { PATH: "/usr/bin:/bin", LC_ALL: "C" } };
  const setup = ["--username=postgres", "--auth-local=trust", "--auth-host=md5", "--encoding=UTF8", "--no-sync"];
  execFileSync(`${programs}/initdb`, ["data", ...setup], { ...how, stdio: "pipe" });
  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: folder,
    fsync: fsync ? "on" : "off",
    password_encryption: "scram-sha-256",
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  let server: ChildProcess;
  let ended: Promise<unknown>;
  const stop = (): boolean => server.kill("SIGQUIT");
  async function start(): Promise<void> {
    server = spawn(`${programs}/postgres`, ["-D", "data", ...flags], { ...how, stdio: ["ignore", "ignore", "pipe"] });
    ended = once(server, "exit");
    let log = "";
    server.stderr?.on("data", (chunk) => {
      log += chunk;
    });
    await until("PostgreSQL to start", () => {
      if (server.exitCode !== null) throw new Error(`PostgreSQL ended:\n${log}`);
      return log.includes("ready to accept connections");
    });
  }
  async function crash(): Promise<void> {
    stop();
    await ended;
  }
  process.once("exit", stop);
  await start();
  return {
    ...{ folder, port, programs, crash, start },
    async query(sql, database = "postgres") {
      const client = new pg.Client({ host: folder, port, user: "postgres", database, ssl: false });
      await client.connect();
      return (await client.query(sql).finally(() => client.end())).rows;
    },
    async close() {
      process.off("exit", stop);
      await crash();
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** A server for a whole file or `describe`. Its fields are there once the tests run. */
export function sharedPostgres(): Postgres {
  const server = {} as Postgres;
  beforeAll(async () => void Object.assign(server, await startPostgres()));
  afterAll(() => server.close?.());
  return server;
}
