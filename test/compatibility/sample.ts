// A sample is a store as one format's release left it, its throw-away key, and what the commands said of it then.
import fs from "node:fs";
import type { Site } from "../support/site.ts";

const HERE = "test/compatibility";

/** The master's own folders in a site. */
export const [DATA, KEYS] = ["run/var/lib/saltern/master", "run/etc/saltern/pki/master"];

/** With these options nothing in a sample expires, however old it is. */
export const FOR_EVER = { keep_jobs_seconds: 0, keep_runs_seconds: 0, reconnect_grace: 86_400 };

export interface Sample {
  readonly name: string;
  /** For a site. */
  readonly files: Record<string, Uint8Array>;
  /** By command line. */
  readonly answers: Record<string, object>;
}

export function samples(): Sample[] {
  const names = fs.readdirSync(HERE).filter((name) => /^store-\d+$/.test(name));
  return names.map((name) => {
    const read = (file: string): Buffer => fs.readFileSync(`${HERE}/${name}/${file}`);
    const files = { [`${DATA}/store.db`]: read("store.db"), [`${KEYS}/store.key`]: read("store.key") };
    return { name, files, answers: JSON.parse(read("answers.json").toString()) };
  });
}

export async function ask(site: Site, question: string): Promise<unknown> {
  if (!question.startsWith("master events")) return site.json(`${question} --out=json`);
  const lines = (await site.ok(`${question} --out=json`)).trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}
