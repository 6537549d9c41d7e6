import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../errors.ts";
import { which } from "./exec.ts";

const WAIT_LIMIT_MS = 15 * 60_000;

/**
 * Runs `work` while no other caller, in any process, holds the lock on `file`. Node has no flock(2), so the program
 * takes the lock on a descriptor that this process keeps. The kernel frees it if this process dies.
 */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const flock = which("flock");
  if (!flock) throw new UserError("The program 'flock' is not installed. It comes with util-linux.");
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const descriptor = fs.openSync(file, "a", 0o600);
  try {
    const child = spawn(flock, ["-x", "0"], { stdio: [descriptor, "ignore", "ignore"], timeout: WAIT_LIMIT_MS });
    const [status] = await once(child, "exit");
    if (status !== 0) throw new UserError(`Could not lock ${file}: another job holds it, or the disk has no locks.`);
    return await work();
  } finally {
    fs.closeSync(descriptor);
  }
}
