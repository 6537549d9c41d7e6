import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { hashFile } from "../../../shared/files/hash.ts";
import { call } from "../../../shared/functions/call.ts";
import { type TestContext, testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { serve } from "../../../test/support/http.ts";
import { needsProgram } from "../../../test/support/needs.ts";

const ODD = 'app/caf\u00e9 "x" -> y';

/** A site whose file root holds a small tree, and what `script` makes of it there. */
function siteWith(script: string): { context: TestContext; name: string; roots: string; make(script: string): void } {
  const context = testContext({ files: { "app/bin/run": "one", [ODD]: "odd" } });
  const roots = `${context.root}/salt`;
  const make = (commands: string): void => void execFileSync("sh", ["-ec", commands], { cwd: roots, stdio: "pipe" });
  make(`chmod 750 app/bin/run; ln -s bin/run app/link; ${script}`);
  return { context, name: `${context.root}/out/here`, roots, make };
}

describe.runIf(needsProgram("tar", "gzip", "bzip2", "xz", "zstd", "zip", "unzip"))("archive.extracted", () => {
  test.each([
    ...["tgz", "tar.bz2", "tar.xz", "tar.zst"].map((ending) => [ending, `tar -caf a.${ending} app`, {}] as const),
    ["tar.gz", "tar -czf a.tar.gz app", { tar_options: "xzf" }] as const,
    ["zip", "zip -qry a.zip app", {}] as const,
    ["zip", "zip -qryD -P word a.zip app", { password: "word" }] as const,
  ])("unpacks a.%s from `%s` once", async (ending, script, args) => {
    const { context, name } = siteWith(script);
    await converges(context, "archive.extracted", { name, source: `salt://a.${ending}`, ...args });
    expect([fs.readFileSync(`${name}/${ODD}`, "utf8"), fs.readlinkSync(`${name}/app/link`)]).toEqual([
      "odd",
      "bin/run",
    ]);
    expect(fs.statSync(`${name}/app/bin/run`).mode & 0o700).toBe(0o700);
  });

  test.each([
    ["tar -cf a.tar app", "a.tar", "--strip-components 1 --exclude=link --exclude caf*", ["bin"]],
    ["tar -cf a.tar app", "a.tar", "--transform=s/app/ours/", ["ours"]],
    ["zip -qr a.zip app/bin", "a.zip", "-q", ["app"]],
  ])("after `%s`, knows what %s gives with %s", async (script, source, options, expected) => {
    const { context, name } = siteWith(script);
    await converges(context, "archive.extracted", { name, source: `salt://${source}`, options });
    expect(fs.readdirSync(name)).toEqual(expected);
  });

  test("downloads nothing in a dry run, and unpacks again when the hash changes", async () => {
    const { context, name, roots, make } = siteWith("tar -cf a.tar app");
    const { url, requests, close } = await serve(() => ({ body: fs.readFileSync(`${roots}/a.tar`) }));
    onTestFinished(close);
    const args = async () => ({
      name,
      source: `${url}/a.tar`,
      source_hash: await hashFile(`${roots}/a.tar`),
      source_hash_update: true,
    });
    await applyState(context, "archive.extracted", await args(), { test: true });
    expect(requests.length).toBe(0);
    await converges(context, "archive.extracted", await args());
    make("printf two > app/bin/run; tar -cf a.tar app");
    await converges(context, "archive.extracted", await args());
    expect([requests.length, fs.readFileSync(`${name}/app/bin/run`, "utf8")]).toEqual([2, "two"]);
  });

  test.each([
    ["dots", "tar -cPf a.tar --transform=s,^app,../escaped, app/bin"],
    ["an absolute path", 'tar -cPf a.tar --transform="s,^app,$PWD/../out/escaped," app/bin'],
    [
      "its own link",
      "ln -s ../.. app/up; tar -cf a.tar app/up; tar -rf a.tar --transform=s,^app/bin,app/up/escaped, app/bin",
    ],
    [
      "a link that is there",
      "mkdir ../out/here; ln -s .. ../out/here/app; tar -cf a.tar --transform=s,bin/run,escaped, app/bin/run",
    ],
  ])("refuses a member that leaves by %s", async (_, script) => {
    const { context, name } = siteWith(script);
    const outcome = await applyState(context, "archive.extracted", {
      name,
      source: "salt://a.tar",
      enforce_toplevel: false,
    });
    expect(outcome).toMatchObject({ result: false, comment: expect.stringContaining("would leave the folder") });
    expect(fs.existsSync(`${context.root}/out/escaped`)).toBe(false);
  });

  test("refuses a zip member that leaves, in the function too", async () => {
    const { context, name, roots } = siteWith("");
    const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
    await writer.add("XX/escaped", new Uint8ArrayReader(new Uint8Array(1)));
    fs.writeFileSync(
      `${roots}/a.zip`,
      Buffer.from(await writer.close())
        .toString("latin1")
        .replaceAll("XX/", "../"),
      "latin1",
    );
    await expect(call(context, "archive.unzip", [`${roots}/a.zip`, name])).rejects.toThrow(/leave the folder|unsafe/i);
    expect(fs.readdirSync(`${context.root}/out`)).toEqual([]);
  });

  test("leaves nothing behind after a wrong password", async () => {
    const { context, name } = siteWith("zip -qr -P word a.zip app");
    const { result, comment } = await applyState(context, "archive.extracted", {
      name,
      source: "salt://a.zip",
      password: "guess",
    });
    expect([result, comment.includes("guess"), fs.existsSync(name)]).toEqual([false, false, false]);
  });

  test("the functions pack, list and unpack", async () => {
    const { context, name, roots } = siteWith("");
    expect(await call(context, "archive.zip", [`${roots}/a.zip`, "app/b*"], { cwd: roots })).toEqual([
      "app/bin/",
      "app/bin/run",
    ]);
    expect(await call(context, "archive.unzip", [`${roots}/a.zip`, name])).toEqual(["app/bin/", "app/bin/run"]);
    expect(await call(context, "archive.is_encrypted", ["salt://a.zip"])).toBe(false);
    await call(context, "archive.tar", ["cf", `${roots}/a.tar`, "app/bin"], { cwd: name });
    await call(context, "archive.gzip", [`${roots}/a.tar`]);
    expect(await call(context, "archive.list", ["salt://a.tar.gz"], { strip_components: 1 })).toEqual([
      "bin/",
      "bin/run",
    ]);
  });
});

test("reads the listing of unrar", async () => {
  const stdout =
    "Archive: a.rar\nDetails: RAR 5\n\n        Name: app/x\n        Type: File\n        Size: 1\n\n        Name: app\n        Type: Directory\n";
  const exec = async () => ({
    pid: 1,
    status: 0,
    stdout,
    stderr: "",
    stdoutBytes: Buffer.from(stdout),
    timedOut: false,
  });
  expect(await call(testContext({ files: { "a.rar": "" }, exec }), "archive.list", ["salt://a.rar"])).toEqual([
    "app/",
    "app/x",
  ]);
});
