import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { needs, needsProgram, needsRoot } from "../../../test/support/needs.ts";
import { claimPort } from "../../../test/support/ports.ts";
import { scratch } from "../../../test/support/scratch.ts";

const SETTINGS = `[user]\nname = Ann\nemail = ann@example.test\n[protocol "file"]\nallow = always\n[safe]\ndirectory = *\n[gc]\nauto = 0\n[maintenance]\nauto = false\n`;

const git = (folder: string, ...args: string[]): string =>
  execFileSync("git", ["-C", folder, ...args], { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] }).trim();

function commit(folder: string, content: string, file = "version"): string {
  fs.writeFileSync(`${folder}/${file}`, content);
  git(folder, "add", file);
  git(folder, "commit", "-m", content);
  return git(folder, "rev-parse", "HEAD");
}

function site() {
  const context = testContext({ files: { key: "served key" } });
  const [name, target] = [`${context.root}/origin`, `${context.root}/out/app`];
  git(context.root, "init", "-b", "main", name);
  const first = commit(name, "one");
  return {
    ...{ context, name, target, first },
    settles: (state: string, args = {}) => converges(context, `git.${state}`, { name, target, ...args }),
    apply: (state: string, args = {}) => applyState(context, `git.${state}`, { name, target, ...args }),
    read: (file = "version") => fs.readFileSync(`${target}/${file}`, "utf8"),
  };
}

const isTemporaryOpen = () => spawnSync("test", ["-x", os.tmpdir()], { uid: 65534, gid: 65534, cwd: "/" }).status === 0;

const refusal = (words: string) => ({ result: false, comment: expect.stringContaining(words) });

describe.runIf(needsProgram("git"))("git", () => {
  beforeEach(() => {
    vi.stubEnv("GIT_CONFIG_GLOBAL", `${scratch({ config: SETTINGS })}/config`);
    vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  });
  afterEach(() => void vi.unstubAllEnvs());

  test("latest clones, and follows commits, tags and branches", async () => {
    const { name, target, first, settles, read } = site();
    expect((await settles("latest")).applied.changes).toEqual({
      new: `${name} => ${target}`,
      revision: { old: null, new: first },
    });
    const second = commit(name, "two");
    git(name, "tag", "-a", "-m", "two", "v2");
    git(target, "tag", "mine");
    expect((await settles("latest", { rev: "v2" })).applied.changes).toEqual({
      revision: { old: first, new: second },
      new_tags: ["v2"],
      deleted_tags: ["mine"],
    });
    git(name, "checkout", "-b", "next");
    commit(name, "three");
    await settles("latest", { rev: "next", branch: "live" });
    expect([read(), git(target, "rev-parse", "--abbrev-ref", "live@{upstream}")]).toEqual(["three", "origin/next"]);
    await settles("latest", { rev: first.slice(0, 10), branch: "old" });
    expect(read()).toBe("one");
  });

  test("latest loses nothing without the flag that allows it", async () => {
    const { name, target, apply, settles, read } = site();
    fs.mkdirSync(target);
    fs.writeFileSync(`${target}/notes`, "mine");
    expect(await apply("latest")).toMatchObject(refusal("force_clone"));
    expect(await apply("latest", { force_clone: true, rev: "abcdef12" })).toMatchObject(refusal("abcdef12"));
    expect(fs.readdirSync(target)).toEqual(["notes"]);
    await settles("latest", { force_clone: true });

    fs.writeFileSync(`${target}/version`, "edited");
    expect(await apply("latest", { force_reset: "remote-changes" })).toMatchObject({ result: true, changes: {} });
    commit(name, "two", "extra");
    expect(await apply("latest")).toMatchObject(refusal("force_reset"));
    expect(await apply("latest", { branch: "other" })).toMatchObject(refusal("force_checkout"));
    expect(read()).toBe("edited");
    git(target, "checkout", "version");
    fs.writeFileSync(`${target}/extra`, "untracked");
    expect(await apply("latest")).toMatchObject(refusal("extra"));
    commit(target, "local", "extra");
    expect(await apply("latest")).toMatchObject(refusal("not a fast-forward"));
    expect(read("extra")).toBe("local");
    expect((await settles("latest", { force_reset: true })).applied.changes["forced update"]).toBe(true);

    git(name, "commit", "--amend", "-m", "rewritten");
    expect(await apply("latest", { force_reset: true })).toMatchObject(refusal("force_fetch"));
    await settles("latest", { force_reset: true, force_fetch: true });
  });

  test("latest keeps shallow clones, mirrors and submodules, and can fetch alone", async () => {
    const { context, name, target, apply, settles, read } = site();
    git(context.root, "init", "-b", "main", "library");
    commit(`${context.root}/library`, "shared");
    git(name, "submodule", "add", `${context.root}/library`, "library");
    commit(name, "two");
    const shallow = { name: `file://${name}`, rev: "main", depth: 1, submodules: true };
    const mirror = { target: `${target}.git`, mirror: true };
    for (const args of [shallow, mirror]) await settles("latest", args);
    expect([git(target, "rev-list", "--count", "HEAD"), read("library/version")]).toEqual(["1", "shared"]);
    const third = commit(name, "three");
    expect((await apply("latest", { ...shallow, update_head: false })).changes).toEqual({});
    expect([read(), git(target, "rev-parse", "origin/main")]).toEqual(["two", third]);
    for (const args of [shallow, mirror]) await settles("latest", args);
    expect([read(), git(mirror.target, "rev-parse", "main")]).toEqual(["three", third]);
  });

  test("detached, cloned and present", async () => {
    const { context, name, target, first, apply, settles, read } = site();
    await settles("detached", { rev: "main" });
    expect(read()).toBe("one");
    const second = commit(name, "two");
    git(name, "tag", "-a", "-m", "two", "v2");
    expect((await settles("detached", { rev: "v2" })).applied.changes).toEqual({ HEAD: { old: first, new: second } });
    commit(target, "on no branch");
    expect(await apply("detached", { rev: first })).toMatchObject(refusal("force_checkout"));
    await settles("detached", { rev: first.slice(0, 8), force_checkout: true });

    git(name, "branch", "next");
    await settles("cloned", { target: `${target}2` });
    const { applied } = await settles("cloned", { target: `${target}2`, branch: "next" });
    expect(applied.changes).toEqual({ branch: { old: "main", new: "next" } });

    await converges(context, "git.present", { name: `${target}3`, shared: 660 });
    expect(git(`${target}3`, "config", "core.sharedRepository")).toBe("0660");
    expect(await applyState(context, "git.present", { name: target })).toMatchObject(refusal("force"));
  });

  test("settings", async () => {
    const { context, target: repo, apply } = site();
    const predicted = await applyState(context, "git.config_set", { name: "a.b", value: 1, repo }, { test: true });
    expect(predicted.result).toBe(null);
    await apply("cloned");
    const { applied } = await converges(context, "git.config_set", { name: "a.b", multivar: ["x", "-y"], repo });
    expect(applied.changes).toEqual({ "a.b": { old: null, new: ["x", "-y"] } });
    expect(await applyState(context, "git.config_unset", { name: "a\\..*", repo })).toMatchObject(refusal("all: True"));
    await converges(context, "git.config_unset", { name: "a\\..*", value_regex: "^x", repo });
    expect(await call(context, "git.config_get", ["a.b", repo], { all: true })).toEqual(["-y"]);
    expect(await call(context, "git.config_get", ["user.name"], { global: true })).toBe("Ann");
  });

  test("functions", async () => {
    const { context, name, target, first } = site();
    const run = async (fun: string, ...args: string[]) => toPlain(await call(context, `git.${fun}`, [target, ...args]));
    await run("clone", name);
    const second = commit(name, "two");
    expect(await run("fetch")).toEqual({
      "updated branches": { main: { old: first.slice(0, 7), new: second.slice(0, 7) } },
    });
    await run("pull");
    fs.writeFileSync(`${target}/a b`, "new");
    expect(await run("status")).toEqual({ untracked: ["a b"] });
    await run("add", "a b");
    await run("commit", "add it");
    await run("tag", "v1");
    expect([await run("describe"), await run("list_tags"), await run("current_branch")]).toEqual([
      git(target, "rev-parse", "--short", "HEAD"),
      ["v1"],
      "main",
    ]);
    await expect(run("checkout", "--orphan")).rejects.toThrow("does not start with '-'");
  });

  test("credentials stay out of results and logs", async () => {
    const { context, target, apply } = site();
    vi.stubEnv("no_proxy", "*");
    const url = `https://127.0.0.1:${await claimPort()}/app.git`;
    const login = { https_user: "ann", https_pass: "hunter2/@" };
    const results = [await apply("latest", { name: url, ...login }), await apply("cloned", { name: url, ...login })];
    expect(results).toMatchObject([refusal("127.0.0.1"), refusal("127.0.0.1")]);
    await apply("cloned");
    const urls = toPlain(await call(context, "git.remote_set", [target, url], login));
    expect(git(target, "remote", "get-url", "origin")).toContain("ann:hunter2%2F%40@");
    expect(JSON.stringify([results, urls, await apply("latest"), context.logged])).not.toContain("hunter2");
  });

  test("a served identity reaches ssh as a private file", async () => {
    const { name, apply, read } = site();
    const ssh = `#!/bin/sh
for word; do [ "$last" = -i ] && key=$word; last=$word; done
[ "$(stat -c %a "$key") $(cat "$key")" = "600 served key" ] && exec sh -c "$last"\n`;
    const bin = scratch({ ssh });
    fs.chmodSync(`${bin}/ssh`, 0o755);
    vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
    expect((await apply("latest", { name: `127.0.0.1:${name}`, identity: "salt://key" })).result).toBe(true);
    expect(read()).toBe("one");
  });

  test.runIf(needsRoot() && needs("a temporary folder that others can enter", isTemporaryOpen()))(
    "git runs as the user, who need not exist in a dry run",
    async () => {
      const { context, name, target, settles } = site();
      execFileSync("chmod", ["-R", "a+rwX", `${context.root}/out`, name, process.env.GIT_CONFIG_GLOBAL ?? ""]);
      const absent = { name, target, user: "no-such-user" };
      expect((await applyState(context, "git.latest", absent, { test: true })).result).toBe(null);
      expect(await applyState(context, "git.latest", absent)).toMatchObject(refusal("no-such-user"));
      await settles("latest", { user: "nobody" });
      expect(fs.statSync(`${target}/version`).uid).not.toBe(0);
    },
  );
});
