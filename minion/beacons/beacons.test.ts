import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { anyValue, rest } from "../../shared/functions/args.ts";
import { call } from "../../shared/functions/call.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../shared/functions/function.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { type Data, type Plain, toPlain, toValue } from "../../shared/values/value.ts";
import { testContext } from "../../test/support/context.ts";
import { scratch } from "../../test/support/scratch.ts";
import { Lookout } from "./lookout.ts";

type Events = Record<string, Plain>[];

function beacon(name: string, written: Data, context: WritingContext = testContext()): () => Promise<Events> {
  const lookout = new Lookout();
  onTestFinished(() => lookout.end(name));
  return async () => toPlain(await lookout.look(name, toValue(written), context)) as Events;
}

/** A context whose only function gives these answers in turn. */
function answering(module: string, name: string, answers: Data[]): WritingContext {
  const definition = defineFunction({ summary: "", args: { all: rest(anyValue()) }, run: () => answers.shift() });
  const functions = new Catalogue<FunctionDefinition>("function", { [module]: [async () => ({ [name]: definition })] });
  return { ...testContext(), functions };
}

async function counts(look: () => Promise<Events>, times: number): Promise<string> {
  let found = "";
  for (let i = 0; i < times; i++) found += (await look()).length;
  return found;
}

test("memusage, diskusage and status read this machine", async () => {
  expect(await beacon("memusage", [{ percent: "0%" }])()).toEqual([{ memusage: expect.any(Number) }]);
  expect(await beacon("memusage", [{ percent: 101 }])()).toEqual([]);
  expect(await beacon("diskusage", [{ "/pro.": "0%" }, { "/": "101%" }, { interval: 5 }])()).toEqual([
    { diskusage: expect.any(Number), mount: "/proc" },
  ]);
  expect(await beacon("status", [{ loadavg: ["1-min"] }, { time: ["all"] }])()).toEqual([
    {
      tag: expect.stringMatching(/^\d{4}-.*\.\d{6}$/),
      data: { loadavg: { "1-min": expect.any(Number) }, time: expect.any(String) },
    },
  ]);
});

test.each([
  [{}, "11011"],
  [{ onchangeonly: true }, "10011"],
  [{ onchangeonly: true, emitatstartup: false }, "00011"],
])("load with %j", async (settings, expected) => {
  const loads = [3, 3, 1.5, 3, 0.5].map((load) => ({ "1-min": load, "5-min": 0, "15-min": 0 }));
  expect(
    await counts(beacon("load", { averages: { "1m": [1, 2] }, ...settings }, answering("status", "loadavg", loads)), 5),
  ).toBe(expected);
});

test("service fires on a change, once it has lasted", async () => {
  const leftover = `${scratch({ pid: "" })}/pid`;
  const web = { onchangeonly: true, emitatstartup: false, delay: 10, uncleanshutdown: leftover };
  const look = beacon(
    "service",
    [{ services: { web } }],
    answering("service", "status", [true, true, false, false, false, false]),
  );
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  expect(await counts(look, 4)).toBe("0000");
  clock.mockReturnValue(10_000);
  expect(await look()).toEqual([{ web: { running: false, uncleanshutdown: true }, service_name: "web", tag: "web" }]);
  expect(await look()).toEqual([]);
});

test.each<[string, Data, string]>([
  ["memusag", [], "Did you mean 'memusage'"],
  ["memusage", [{ percent: "much" }], "must be a percentage"],
  ["load", [{ averages: { "1m": 3 } }], "the lowest and the highest"],
  ["inotify", [{ files: { "/x": { mask: ["open"] } } }], "nothing that can be watched"],
  ["network_settings", [{ interfaces: { lo: { qdisc: null } } }], "'qdisc' cannot be watched"],
  ["status", ["loadavg"], "list of mappings"],
])("%s refuses %j", async (name, written, why) => {
  await expect(beacon(name, written)()).rejects.toThrow(why);
});

test("inotify tells what happened to which file", async () => {
  const root = scratch({ old: "", "sub/kept": "" });
  const mask = ["create", "delete", "modify", "attrib", "moved_from", "moved_to"];
  const look = beacon("inotify", [
    { files: { [root]: { mask, recurse: true, auto_add: true, exclude: ["*.swp"] } } },
    { coalesce: true },
  ]);
  const after = async (work: () => void): Promise<string[]> => {
    work();
    return (await look()).map(({ change, path }) => `${change} ${String(path).slice(root.length)}`);
  };
  await look();
  expect(await after(() => fs.writeFileSync(`${root}/new`, "a"))).toEqual(["IN_CREATE /new", "IN_MODIFY /new"]);
  expect(await after(() => fs.chmodSync(`${root}/new`, 0o600))).toEqual(["IN_ATTRIB /new"]);
  expect(await after(() => fs.renameSync(`${root}/new`, `${root}/old`))).toEqual([
    "IN_MOVED_FROM /new",
    "IN_MOVED_TO /old",
  ]);
  expect(await after(() => fs.writeFileSync(`${root}/a.swp`, "a"))).toEqual([]);
  expect(await after(() => fs.mkdirSync(`${root}/a/b`, { recursive: true }))).toEqual([
    "IN_CREATE|IN_ISDIR /a",
    "IN_CREATE|IN_ISDIR /a/b",
  ]);
  expect(await after(() => fs.rmdirSync(`${root}/a/b`))).toEqual(["IN_DELETE|IN_ISDIR /a/b"]);
  fs.unlinkSync(`${root}/sub/kept`);
  expect(await look()).toEqual([{ tag: `${root}/sub`, path: `${root}/sub/kept`, change: "IN_DELETE" }]);
});

test("inotify follows a file that is replaced, and keeps quiet about a state run between two looks", async () => {
  const context = testContext();
  const file = `${context.root}/out/conf`;
  fs.writeFileSync(file, "");
  const files = { [file]: { mask: ["modify", "close_write"] } };
  const look = beacon("inotify", [{ files }, { disable_during_state_run: true }], context);
  const changes = async (): Promise<Plain[]> => [...(await look()), ...(await look())].map(({ change = "" }) => change);
  await look();
  await call(context, "state.single", ["file.managed", file], { contents: "managed" });
  expect([fs.readFileSync(file, "utf8"), await changes()]).toEqual(["managed\n", []]);
  fs.appendFileSync(file, "by hand");
  expect(await changes()).toEqual(["IN_MODIFY", "IN_CLOSE_WRITE"]);
  fs.rmSync(file);
  expect(await changes()).toEqual(["IN_IGNORED"]);
});

test("network_settings fires when an attribute changes, or takes its `onvalue`", async () => {
  const look = beacon("network_settings", [{ interfaces: { "^lo$": { mtu: null, promiscuity: { onvalue: 1 } } } }]);
  const link: Record<string, string> = { mtu: "1500", flags: "0x109" };
  const read = fs.readFileSync;
  const fake = (file: string, ...more: []) =>
    link[String(file).replace("/sys/class/net/lo/", "")] ?? read(file, ...more);
  vi.spyOn(fs, "readFileSync").mockImplementation(fake as typeof read);
  vi.spyOn(fs, "readdirSync").mockImplementation(((folder: string) =>
    folder === "/sys/class/net" ? ["eth0", "lo"] : []) as never);
  onTestFinished(() => void vi.restoreAllMocks());
  expect(await look()).toEqual([]);
  Object.assign(link, { mtu: "9000", flags: "0x9" });
  expect(await look()).toEqual([{ tag: "lo", interface: "lo", change: { mtu: 9000 } }]);
  link.flags = "0x109";
  expect(await look()).toEqual([{ tag: "lo", interface: "lo", change: { promiscuity: 1 } }]);
});
