import { once } from "node:events";
import net from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { databaseOf } from "../../../test/support/stores.ts";
import { Connection } from "./connection.ts";

test("a missing password is named, and leaves no socket that would keep a command alive", async () => {
  const url = new URL(await databaseOf(scratch()));
  const server = net.connect(Number(url.port), url.hostname);
  const relay = net.createServer((client) => client.pipe(server).pipe(client, { end: false })).listen(0, "127.0.0.1");
  onTestFinished(() => void relay.close());
  await once(relay, "listening");
  const closed = once(relay, "connection").then(([client]) => once(client, "close"));
  Object.assign(url, { password: "", port: (relay.address() as net.AddressInfo).port });
  await expect(new Connection(url, 60_000).open()).rejects.toThrow("it asks for a password, and none was given");
  await closed;
});
