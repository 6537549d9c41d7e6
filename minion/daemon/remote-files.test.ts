import { createHash } from "node:crypto";
import fs from "node:fs";
import { expect, test } from "vitest";
import { CHUNK_BYTES } from "../../shared/protocol/messages.ts";
import { scratch } from "../../test/support/scratch.ts";
import type { AskMaster } from "./link.ts";
import { remoteFiles } from "./remote-files.ts";

const hashOf = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");
const big = (fill: string) => Buffer.alloc(CHUNK_BYTES * 2.5, fill);

function masterWith(content: Buffer) {
  const master = { content, asked: [] as string[], afterRead: () => {} };
  const ask = async (method: string, { path, offset }: { path: string; offset: number }) => {
    const held = master.content;
    master.asked.push(method);
    if (path !== "app/a.tar") return undefined;
    if (method === "file.stat") return { size: held.length, mode: 0o644, sha256: hashOf(held) };
    master.afterRead();
    return { bytes: held.subarray(offset, offset + CHUNK_BYTES), size: held.length, stamp: hashOf(held) };
  };
  const folder = scratch();
  return Object.assign(master, { job: () => remoteFiles(ask as AskMaster, folder) });
}

test("a file is asked about once in a job, and sent again only when it has changed", async () => {
  const master = masterWith(big("abc"));
  const job = master.job();
  const file = await job.cache("app/a.tar", "base");
  expect(file).toMatch(/\/a\.tar$/);
  expect(hashOf(fs.readFileSync(file ?? ""))).toBe(hashOf(big("abc")));
  master.asked = [];
  expect([await job.cache("app/a.tar", "base"), await master.job().cache("app/a.tar", "base")]).toEqual([file, file]);
  expect(master.asked).toEqual(["file.stat"]);
  master.content = Buffer.alloc(0);
  expect(fs.readFileSync((await master.job().cache("app/a.tar", "base")) ?? "", "utf8")).toBe("");
  expect([await job.cache("absent", "base"), await job.read("absent", "base")]).toEqual([undefined, undefined]);
});

test("a file that changes on the way is never a mix of two", async () => {
  const master = masterWith(big("a"));
  master.afterRead = () => void Object.assign(master, { content: big("b") });
  expect(hashOf(fs.readFileSync((await master.job().cache("app/a.tar", "base")) ?? ""))).toBe(hashOf(big("b")));
  master.afterRead = () => void Object.assign(master, { content: big(String(master.asked.length)) });
  await expect(master.job().read("app/a.tar", "base")).rejects.toThrow(/kept changing/);
});
