import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { needsProgram } from "../support/needs.ts";
import { Site } from "../support/site.ts";

const page = fs.readFileSync("docs/orchestration.md", "utf8");

/** The lines of a text, without what differs from run to run: ids, times and indentation. */
const linesOf = (text: string): string[] =>
  text
    .replace(/\d{20}/g, "ID")
    .replace(/\d\d:\d\d:\d\d/g, "TIME")
    .replace(/\b(\d+ min )?[\d.]+ m?s\b/g, "A WHILE")
    .split("\n")
    .map((line) => line.replace(/^\s*(TIME)?\s*/, "").trimEnd())
    .filter(Boolean);

test.runIf(needsProgram("haproxy"))(
  "the examples of docs/orchestration.md run, and print what it shows",
  { timeout: 20 * 60_000 },
  async () => {
    const site = new Site();
    site.env.TMPDIR = site.path("out");
    onTestFinished(() => site.close());
    const [exports] = /export PATH=.*/.exec(await site.ok("master demo --keep"));
    const examples = [...page.matchAll(/^```sh\n(.*?)^```\n\n```text\n(.*?)^```$/gms)];
    expect(examples.length).toBe(page.match(/^```sh$/gm).length);
    for (const [, script, shown] of examples) {
      site.write("example.sh", `${exports}\ncd "$SALT_CONFIG_DIR/.."\n${script}`);
      const printed = await site.ok("bash -e example.sh 2>&1");
      expect(linesOf(printed), `${script}\n${printed}`).toEqual(expect.arrayContaining(linesOf(shown)));
    }
  },
);
