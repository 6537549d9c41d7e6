import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { UserError } from "../errors.ts";
import { which } from "./exec.ts";
import { poll } from "./poll.ts";

const WAIT_LIMIT_SECONDS = 15 * 60;

/** Node has no flock(2), so the program takes the lock on a descriptor that this process keeps. */
async function lockDescriptor(flock: string, descriptor: number): Promise<boolean> {
  const timeout = WAIT_LIMIT_SECONDS * 1000;
  const [status] = await once(spawn(flock, ["-x", "0"], { stdio: [descriptor, "ignore", "ignore"], timeout }), "exit");
  return status === 0;
}

/** Where there is no flock: only one socket in a network namespace can have an abstract name, here the file's inode. */
function lockName(socket: net.Server, descriptor: number): Promise<boolean> {
  const { dev, ino } = fs.fstatSync(descriptor, { bigint: true });
  const take = (): Promise<boolean> =>
    once(socket.listen(`\0saltern-lock-${dev}-${ino}`), "listening").then(
      () => true,
      () => false,
    );
  return poll(take, Boolean, { seconds: WAIT_LIMIT_SECONDS, intervalSeconds: 0.02 });
}

/** Runs `work` while no other caller, in any process, holds the lock on `file`. The kernel frees it if this process dies. */
export async function withLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const flock = which("flock");
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const descriptor = fs.openSync(file, "a", 0o600);
  const socket = net.createServer((peer) => peer.destroy());
  try {
    const isHeld = await (flock ? lockDescriptor(flock, descriptor) : lockName(socket, descriptor));
    if (!isHeld) throw new UserError(`Could not lock ${file}: another job holds it, or the disk has no locks.`);
    return await work();
  } finally {
    socket.close();
    fs.closeSync(descriptor);
  }
}
