import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { testContext } from "../../test/support/context.ts";
import { downloadPath, fetchSource, requireSource } from "./source.ts";

const BODY = Buffer.alloc(3_000_000, "body");

async function serve(): Promise<{ url: string; answered: number[] }> {
  const answered: number[] = [];
  const server = http.createServer(({ url, headers }, response) => {
    const status = headers["if-none-match"] ? 304 : Number(/\d{3}/.exec(url ?? "")?.[0] ?? 200);
    answered.push(status);
    response.writeHead(status, { etag: '"1"', "content-length": BODY.length });
    if (url === "/cut") response.write("bo", () => response.destroy());
    else response.end(BODY);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, answered };
}

test("local sources resolve to paths, and unknown kinds are refused", async () => {
  const context = testContext({ files: { x: "" } });
  const file = `${context.root}/salt/x`;
  for (const url of ["salt://x", `file://${file}`, file]) expect(await fetchSource(context, url)).toBe(file);
  await expect(requireSource(context, "salt://x?saltenv=qa")).rejects.toThrow("environment 'qa'");
  await expect(fetchSource(context, "s3://bucket/x")).rejects.toThrow("must be an absolute path");
});

test("a download is not repeated when its checksum or its ETag is known", async () => {
  const [context, { url, answered }] = [testContext(), await serve()];
  const file = await requireSource(context, `${url}/app.tgz`, { useEtag: true });
  expect([path.basename(file), fs.readFileSync(file).equals(BODY)]).toEqual(["app.tgz", true]);
  const hash = { algorithm: "sha256", digest: createHash("sha256").update(BODY).digest("hex") };
  expect(await fetchSource(context, `${url}/app.tgz`, { hash })).toBe(file);
  expect(await fetchSource(context, `${url}/app.tgz`, { useEtag: true })).toBe(file);
  expect(answered).toEqual([200, 304]);
});

test("a failed download leaves no file, and its message no password", async () => {
  const [context, { url }] = [testContext(), await serve()];
  expect(await fetchSource(context, `${url}/404`)).toBeUndefined();
  const refused = fetchSource(context, `${url.replace("//", "//me:hunter2@")}/500?token=t0k`);
  await expect(refused).rejects.toThrow(`Could not download ${url}/500: the server answered 500`);
  await expect(fetchSource(context, `${url}/x`, { hash: { algorithm: "md5", digest: "00" } })).rejects.toThrow(
    "checksum",
  );
  expect(fs.readdirSync(path.dirname(downloadPath(context.config, `${url}/x`)))).toEqual([]);
  await expect(fetchSource(context, `${url}/cut`)).rejects.toThrow();
  expect(fs.existsSync(downloadPath(context.config, `${url}/cut`))).toBe(false);
});
