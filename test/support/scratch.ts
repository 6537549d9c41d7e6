import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

/** A folder that holds `files`, and is removed when the current test ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}): string {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "saltern-test-")));
  fs.chmodSync(root, 0o755);
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  return root;
}

/** Waits until `probe` gives something true, and returns it. The limit only ends a test that hangs. */
export async function until<T>(what: string, probe: () => T | Promise<T>, limitMs = 90_000): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + limitMs; ; await sleep(50)) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
  }
}
