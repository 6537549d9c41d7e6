import dgram from "node:dgram";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toPlain } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";

const counted = (pieces: string[]): number[] => pieces.flatMap((piece) => [piece.length, ...Buffer.from(piece)]);
const encoded = (name: string): number[] => counted(`${name}.`.split("."));

/** Each record's data, by its name and the number of its type. */
const ZONE: Record<string, number[]> = {
  "web.test 1": [10, 0, 0, 1],
  "web.test 28": [0xfd, ...Array(14).fill(0), 1],
  "www.test 5": encoded("web.test"),
  "shop.test 2": encoded("web.test"),
  "shop.test 15": [0, 10, ...encoded("web.test")],
  "shop.test 16": counted(["v=spf1 ip4:10.0.0.0/24 ", "include:mail.test -all"]),
  "mail.test 16": counted(["v=spf1 -ip4:10.9.9.9 ip6:fd00::/64 include:shop.test"]),
  "1.0.0.10.in-addr.arpa 12": encoded("web.test"),
};

async function startNameServer(): Promise<string> {
  const server = dgram.createSocket("udp4", (query, { port, address }) => {
    const labels: string[] = [];
    let at = 12;
    for (let size = query.readUint8(at); size; at += size + 1, size = query.readUint8(at)) {
      labels.push(query.toString("latin1", at + 1, at + 1 + size).toLowerCase());
    }
    const type = query.readUint16BE(at + 1);
    const data = ZONE[`${labels.join(".")} ${type}`];
    const header = [...query.subarray(0, 2), 0x85, data ? 0x80 : 0x83, 0, 1, 0, data ? 1 : 0, 0, 0, 0, 0];
    const answer = data ? [0xc0, 12, 0, type, 0, 1, 0, 0, 0, 0, 0, data.length, ...data] : [];
    server.send(Buffer.from([...header, ...query.subarray(12, at + 5), ...answer]), port, address);
  });
  await once(server.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test("records are spelt as dig spells them", async () => {
  const [context, nameserver] = [testContext(), await startNameServer()];
  const ask = async (name: string, host: string, more = {}) =>
    toPlain(await call(context, name, [host], { nameserver, ...more }));
  expect(await ask("dig.A", "web.test")).toEqual(["10.0.0.1"]);
  expect(await ask("dnsutil.AAAA", "web.test")).toEqual(["fd00::1"]);
  expect(await ask("dig.A", "none.test")).toEqual([]);
  expect(await ask("dig.CNAME", "www.test")).toBe("web.test.");
  expect(await ask("dig.PTR", "10.0.0.1")).toEqual(["web.test."]);
  expect(await ask("dig.NS", "shop.test")).toEqual(["10.0.0.1"]);
  expect(await ask("dig.MX", "shop.test")).toEqual([["10", "web.test."]]);
  expect(await ask("dig.MX", "shop.test", { resolve: true })).toEqual([["10", "10.0.0.1"]]);
  expect(await ask("dig.TXT", "shop.test")).toEqual(['"v=spf1 ip4:10.0.0.0/24 " "include:mail.test -all"']);
  expect(await ask("dig.SPF", "shop.test")).toEqual(["10.0.0.0/24", "fd00::/64"]);
});

test("a serial number moves on only when asked to, and never back", async () => {
  const context = testContext();
  expect(await call(context, "dnsutil.serial", ["shop.test"])).toMatch(/^\d{8}01$/);
  await call(context, "grains.setval", ["dnsserial_shop.test", 2999010107]);
  expect(await call(context, "dnsutil.serial", ["shop.test", true])).toBe("2999010108");
  expect(await call(context, "dnsutil.serial", ["shop.test"])).toBe("2999010108");
});
