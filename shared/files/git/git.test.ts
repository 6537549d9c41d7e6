import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { testContext } from "../../../test/support/context.ts";
import { needsProgram } from "../../../test/support/needs.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { type Data, toPlain } from "../../values/value.ts";
import type { FileClient } from "../client.ts";
import { rootsClient } from "../roots.ts";
import { updateFileserver } from "./update.ts";

function repository(first: Record<string, string>) {
  const url = scratch();
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };
  const git = (...args: string[]): string =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: url,
      env,
      stdio: "pipe",
    })
      .toString()
      .trim();
  const commit = (files: Record<string, string>, branch?: string): string => {
    if (branch) git("checkout", "-B", branch);
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(url, name)), { recursive: true });
      fs.writeFileSync(path.join(url, name), content);
    }
    git("add", "-A");
    git("commit", "--allow-empty", "-m", "change");
    return git("rev-parse", "HEAD");
  };
  git("init", "-b", "master");
  commit(first);
  return { url, git, commit };
}

const site = (remotes: Data[], options = {}) =>
  testContext({
    files: { both: "roots" },
    options: { fileserver_backend: ["roots", "gitfs"], gitfs_remotes: remotes, ...options },
  });
const read = async (files: FileClient, name: string, saltenv = "base") => (await files.read(name, saltenv))?.toString();

describe.runIf(needsProgram("git", "flock"))("git", () => {
  test("branches, tags and commits are environments, served as committed", async () => {
    const { url, git, commit } = repository({ x: "one\n", both: "git", ".gitattributes": "x text eol=crlf\n" });
    git("tag", "-a", "v1", "-m", "v1");
    fs.symlinkSync(`${url}/both`, `${url}/outside`);
    const id = commit({ x: "two\n" }, "feature/a");
    const { files } = site([url]);
    expect(await files.environments()).toEqual(["base", "feature/a", "v1"]);
    const seen = await Promise.all(
      ["base", "v1", "feature/a", id.slice(0, 8), "absent"].map((name) => read(files, "x", name)),
    );
    expect(seen).toEqual(["one\n", "one\n", "two\n", "two\n", undefined]);
    expect([await read(files, "both"), await read(files, "outside", "feature/a")]).toEqual(["roots", undefined]);
  });

  test("a remote has a root, a mountpoint, a base and environments of its own", async () => {
    const { url, commit } = repository({ "states/x": "master" });
    commit({ "states/x": "main" }, "main");
    commit({ "other/x": "next" }, "next");
    const saltenv = [{ qa: [{ ref: "next" }, { root: "other" }] }];
    const settings = [{ root: "states" }, { mountpoint: "salt://a/b" }, { base: "main" }, { saltenv }];
    const { files } = site([{ [url]: settings }], { gitfs_saltenv_blacklist: ["mast*"] });
    expect(await files.environments()).toEqual(["base", "qa"]);
    expect([await read(files, "a/b/x"), await read(files, "a/b/x", "qa")]).toEqual(["main", "next"]);
    expect(await files.list("qa")).toMatchObject({ files: ["a/b/x"], directories: ["a", "a/b"] });
    await expect(site([{ [url]: [{ mountpont: "a" }] }]).files.environments()).rejects.toThrow(
      "Did you mean 'mountpoint'?",
    );
  });

  test("clients that start at once share a copy, which changes on an update and outlasts its remote", async () => {
    const { url, commit } = repository({ x: "one" });
    const { config, log, logged, files } = site([url], { gitfs_update_interval: 86400 });
    const clients = [files, rootsClient(config, log), rootsClient(config, log)];
    expect(await Promise.all(clients.map((client) => read(client, "x")))).toEqual(["one", "one", "one"]);
    commit({ x: "two" });
    expect(await read(files, "x")).toBe("one");
    expect([...(await updateFileserver(config, log))]).toEqual([[url, true]]);
    expect(await read(files, "x")).toBe("two");

    fs.rmSync(`${url}/.git`, { recursive: true });
    await expect(updateFileserver(config, log)).rejects.toThrow("Could not fetch");
    expect(await read(rootsClient(config, log), "x")).toBe("two");
    expect(logged.join()).toContain("The last copy is served");
    await expect(site([url]).files.read("x", "base")).rejects.toThrow("Could not fetch");
  });

  test("pillar comes from branches, and a mounted repository lends its files", async () => {
    const main = repository({
      "top.sls": "{{ saltenv }}: {'*': [p, lib.q]}",
      "p.sls": "{{ saltenv }}: {{ grains.id }}",
    });
    main.commit({}, "qa");
    const lent = repository({ "q.sls": "lent: 1" });
    const git = [`__env__ ${main.url}`, { [`__env__ ${lent.url}`]: [{ mountpoint: "lib" }, { fallback: "master" }] }];
    const { pillar } = testContext({ options: { ext_pillar: [{ git }] } });
    expect(toPlain(await pillar.compile())).toEqual({ base: "node1", lent: 1 });
    expect(toPlain(await pillar.compile({ pillarenv: "qa" }))).toEqual({ qa: "node1", lent: 1 });

    const wrong = testContext({ options: { ext_pillar: [{ git: [`absent ${main.url}`] }] } });
    expect((await wrong.pillar.compile()).has("_errors")).toBe(true);
    expect(wrong.logged.join()).toContain("has no branch or tag 'absent'");
  });
});
