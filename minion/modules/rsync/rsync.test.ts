import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { needsProgram } from "../../../test/support/needs.ts";

describe.runIf(needsProgram("rsync"))("rsync.synchronized", () => {
  const files = { "site/a b": "one", "site/deep/é": "two", "site/skip.log": "three" };

  test.each(["@/salt/site/", "salt://site"])("copies, excludes and deletes from %s", async (written) => {
    const context = testContext({ files });
    const name = `${context.root}/out/new/site`;
    const args = { name, source: written.replace("@", context.root), exclude: "*.log" };
    expect((await applyState(context, "rsync.synchronized", args)).comment).toContain("prepare: True");
    const { applied } = await converges(context, "rsync.synchronized", { ...args, prepare: true });
    expect(applied.changes.copied).toContain("a b\ndeep/\ndeep/é");
    expect(fs.readdirSync(name)).toEqual(["a b", "deep"]);

    fs.writeFileSync(`${name}/stray`, "");
    const only = await applyState(context, "rsync.synchronized", { ...args, delete: true, dryrun: true });
    expect([only.result, fs.existsSync(`${name}/stray`)]).toEqual([null, true]);
    const deleting = await converges(context, "rsync.synchronized", { ...args, delete: true });
    expect([deleting.predicted.changes.deleted, deleting.applied.changes.deleted]).toEqual(["stray", "stray"]);
  });

  test.each(["@/absent/", "salt://absent"])("deletes nothing when %s is not there", async (written) => {
    const context = testContext({ files });
    const args = { name: `${context.root}/salt`, source: written.replace("@", context.root), delete: true };
    expect((await applyState(context, "rsync.synchronized", args)).result).toBe(false);
    expect(fs.readdirSync(args.name)).toEqual(["site"]);
  });
});
