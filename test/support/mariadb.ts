// A MariaDB server of a test's own, in a scratch folder and with no network. The machine's own is never touched.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll } from "vitest";
import { which } from "../../shared/host/exec.ts";
import { needs } from "./needs.ts";
import { until } from "./scratch.ts";

export const needsMariadb = (): boolean =>
  needs(
    "a MariaDB server",
    ["mariadbd", "mariadb-install-db", "mariadb"].every((program) => which(program)),
  );

/** A server for a whole file or `describe`, on which `root` has no password. */
export function sharedMariadb() {
  let [folder, server]: [string, ChildProcess | undefined] = ["", undefined];
  const socket = (): string => `${folder}/socket`;
  const env = { PATH: process.env.PATH };
  const stop = () => server?.kill("SIGKILL");

  beforeAll(async () => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-maria-"));
    const flags = [
      "--no-defaults",
      `--datadir=${folder}/data`,
      `--tmpdir=${folder}`,
      "--innodb-log-file-size=4M",
      "--innodb-use-native-aio=0",
    ];
    const setup = ["--auth-root-authentication-method=normal", "--skip-test-db", "--force"];
    execFileSync(which("mariadb-install-db"), [...flags, ...setup], { env, stdio: "pipe" });
    const own = [`--socket=${socket()}`, "--skip-networking", ...(process.getuid() === 0 ? ["--user=root"] : [])];
    server = spawn(which("mariadbd"), [...flags, ...own], { env, stdio: ["ignore", "ignore", "pipe"] });
    process.once("exit", stop);
    let log = "";
    server.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await until("MariaDB to start", () => {
      if (server.exitCode !== null) throw new Error(`MariaDB ended:\n${log}`);
      return log.includes("ready for connections");
    });
  });

  afterAll(async () => {
    process.off("exit", stop);
    if (stop()) await once(server, "exit");
    fs.rmSync(folder, { recursive: true, force: true });
  });

  /** Runs SQL as `root`, and gives what the client prints. */
  const query = (sql: string): string =>
    execFileSync(which("mariadb"), ["--no-defaults", `--socket=${socket()}`, "--user=root", "-NBr"], {
      env,
      input: sql,
      encoding: "utf8",
    });
  return { socket, query };
}
