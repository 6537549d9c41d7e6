import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Keywords } from "../../../shared/functions/call.ts";
import { type TestContext, testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { needsProgram } from "../../../test/support/needs.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { TextFile } from "./text-file.ts";

const START = "main {\n  a=1\n  b=2\n}\n#c=3\nd=4\n";

function siteWith(content: string | Buffer, files = {}): { context: TestContext; name: string; read(): string } {
  const context = testContext({ files });
  const name = `${context.root}/out/conf`;
  fs.writeFileSync(name, content, { mode: 0o640 });
  return { context, name, read: () => fs.readFileSync(name, "latin1") };
}

const EDITS: [string, Keywords, string][] = [
  ["replace", { pattern: "^d=\\d$", repl: "d=5" }, START.replace("d=4", "d=5")],
  ["replace", { pattern: "^e=.*", repl: "e=5", append_if_not_found: true, flags: ["IGNORECASE"] }, `${START}e=5\n`],
  ["line", { mode: "ensure", after: "a=1", content: "x=0" }, START.replace("  b", "  x=0\n  b")],
  ["line", { mode: "ensure", before: "b=2", content: "x=0" }, START.replace("  b", "  x=0\n  b")],
  ["line", { mode: "insert", after: "^main", before: "^}", content: "x=0" }, START.replace("}", "x=0\n}")],
  ["line", { mode: "insert", location: "end", content: "call(" }, `${START}call(\n`],
  ["line", { mode: "delete", match: "[ab]=" }, "main {\n}\n#c=3\nd=4\n"],
  ["line", { mode: "replace", match: "^d=", content: "d=5" }, START.replace("d=4", "d=5")],
  ["blockreplace", { marker_start: "main {", marker_end: "}", content: "x\ny" }, "main {\nx\ny\n}\n#c=3\nd=4\n"],
  ["append", { text: ["d=4", "P=$P:[x]"], ignore_whitespace: false }, `${START}P=$P:[x]\n`],
  ["prepend", { text: "d=4", header: true }, `d=4\n${START}`],
  ["comment", { regex: ".*[cd]=\\d$" }, START.replace("d=4", "#d=4")],
  ["uncomment", { regex: "(?i)^C=3$" }, START.replace("#", "")],
  ["keyvalue", { key_values: { d: 5, e: 6 }, count: -1, append_if_not_found: true }, START.replace("d=4", "d=5\ne=6")],
];

const FORMS: [string, (text: string) => string][] = [
  ["plain", (text) => text],
  ["with a byte-order mark and CRLF", (text) => `\xef\xbb\xbf${text.replaceAll("\n", "\r\n")}`],
  ["in Latin-1", (text) => text.replace("{", "{ caf\xe9")],
];

describe.each(FORMS)("a file that is %s", (_, form) => {
  test.each(EDITS)("keeps its form and mode through file.%s %j", async (state, args, expected) => {
    const { context, name, read } = siteWith(Buffer.from(form(START), "latin1"));
    await converges(context, `file.${state}`, { name, ...args });
    expect(read()).toBe(form(expected));
    expect(fs.statSync(name).mode & 0o777).toBe(0o640 & ~process.umask());
  });
});

test("any bytes but NUL are written back as they were read", () => {
  const file = `${scratch()}/bytes`;
  const byte = fc.oneof(fc.integer({ min: 1, max: 0xfd }), fc.constantFrom(10, 13, 0xc3, 0xa9, 0xed, 0xb2, 0xf0, 0x9f));
  const keeps = fc.property(fc.array(byte), (bytes) => {
    fs.writeFileSync(file, Buffer.from(bytes));
    const opened = new TextFile(file);
    opened.write(opened.text);
    expect([...fs.readFileSync(file)]).toEqual(bytes);
  });
  fc.assert(keeps, { seed: 1, numRuns: 200 });
});

test("an addition to a file with no final line break gets a line of its own", async () => {
  for (const [state, args] of [
    ["append", { text: "b=2" }],
    ["keyvalue", { key: "b", value: 2, append_if_not_found: true }],
    ["line", { mode: "ensure", after: "a", content: "b=2" }],
  ] as const) {
    const { context, name, read } = siteWith("a=1");
    await converges(context, `file.${state}`, { name, ...args });
    expect(read().trimEnd()).toBe("a=1\nb=2");
  }
});

test("two lines ensured after one place do not push each other into duplicates", async () => {
  const { context, name, read } = siteWith("[a]\n[b]\nx=1\n");
  for (const content of ["x=1", "y=2", "x=1", "y=2"])
    await applyState(context, "file.line", { name, mode: "ensure", after: "\\[a\\]", content });
  expect(read()).toBe("[a]\ny=2\nx=1\n[b]\nx=1\n");
});

test("a pattern that names carriage returns can remove them", async () => {
  const { context, name, read } = siteWith("a\r\nb\r\n");
  await converges(context, "file.replace", { name, pattern: "\\r$", repl: "" });
  expect(read()).toBe("a\nb\n");
});

test("an edit reaches a file through a link and under all its names", async () => {
  const { context, name } = siteWith("a\n");
  fs.symlinkSync(name, `${name}.soft`);
  fs.linkSync(name, `${name}.hard`);
  await converges(context, "file.replace", { name: `${name}.soft`, pattern: "a", repl: "b" });
  expect(["hard", "bak"].map((ending) => fs.readFileSync(`${name}.${ending}`, "utf8"))).toEqual(["b\n", "a\n"]);
  expect(fs.readlinkSync(`${name}.soft`)).toBe(name);
});

test.each<[string, Keywords, string, string]>([
  ["blockreplace", { marker_start: "<", marker_end: ">" }, "a\n<\nmine\n<\n>\n", "line 2"],
  ["replace", { pattern: "a", repl: "b" }, "a\0", "binary"],
  ["replace", { pattern: "(", repl: "b" }, "a\n", "not valid"],
  ["line", { mode: "ensure", after: "a", content: "b" }, "a\na\n", "lines 1, 2"],
  ["append", {}, "a\n", "nothing to add"],
])("file.%s refuses %j and leaves the file alone", async (state, args, content, reason) => {
  const { context, name, read } = siteWith(content);
  expect(await applyState(context, `file.${state}`, { name, ...args })).toMatchObject({
    result: false,
    comment: expect.stringContaining(reason),
  });
  expect(read()).toBe(content);
});

test("file.line makes a file with its mode", async () => {
  const { context, name } = siteWith("");
  await converges(context, "file.line", {
    name: `${name}2`,
    mode: "insert",
    location: "end",
    content: "a",
    create: true,
    file_mode: 600,
  });
  expect([fs.readFileSync(`${name}2`, "utf8"), fs.statSync(`${name}2`).mode & 0o777]).toEqual(["a\n", 0o600]);
});

describe.runIf(needsProgram("patch"))("file.patch", () => {
  const files = { fix: "--- a/conf\n+++ b/conf\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n" };

  test.each([false, true])("applies once, to a folder: %s", async (toFolder) => {
    const { context, name, read } = siteWith("a\nb\n", files);
    await converges(context, "file.patch", {
      name: toFolder ? `${context.root}/out` : name,
      source: "salt://fix",
      strip: 1,
    });
    expect(read()).toBe("a\nc\n");
  });

  test("keeps the hunks that do not fit, and changes nothing", async () => {
    const { context, name, read } = siteWith("x\ny\n", files);
    const { result } = await applyState(context, "file.patch", {
      name,
      source: "salt://fix",
      reject_file: `${name}.rejects`,
    });
    expect([result, read(), fs.readdirSync(`${context.root}/out`).sort()]).toEqual([
      false,
      "x\ny\n",
      ["conf", "conf.rejects"],
    ]);
  });
});
