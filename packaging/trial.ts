// Runs a single file that has just been built: far from the checkout, and with no PATH.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { exec } from "../shared/host/exec.ts";
import { poll } from "../shared/host/poll.ts";
import type { Role } from "./build.ts";

export async function tryOut(role: Role, file: string): Promise<void> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-trial-"));
  const pidFile = path.join(folder, "pid");
  const own = role === "master" ? { interface: "127.0.0.1", ret_port: 0 } : { file_client: "local" };
  const settings = { root_dir: folder, id: "trial", enable_fqdns_grains: false, ...own };
  fs.writeFileSync(path.join(folder, role), JSON.stringify(settings));
  const run = async (...args: string[]): Promise<string> =>
    (await exec([file, ...args, "-c", folder], { cwd: folder, cleanEnv: true, check: true })).stdout;
  try {
    // The master's daemon loads SQLite, and starts a worker for the runner.
    if (role === "master") await run("serve", "-d", "--pid-file", pidFile);
    const said = await run(role === "master" ? "run" : "call", "test.arg", "it-works");
    if (!said.includes("it-works")) throw new Error(`The ${role} that was built does not work. It printed: ${said}`);
  } finally {
    const isRunning = (): boolean => fs.existsSync(pidFile);
    if (isRunning()) process.kill(Number(fs.readFileSync(pidFile, "utf8")));
    await poll(
      async () => isRunning(),
      (running) => !running,
      { seconds: 60, intervalSeconds: 0.05 },
    );
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
