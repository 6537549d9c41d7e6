import fs from "node:fs";
import { expect, test } from "vitest";
import { ownFolder } from "../../shared/config/config.ts";
import { testContext } from "../../test/support/context.ts";
import { loadIdentity, tokenFile, tokenToOffer, writeSecret } from "./identity.ts";
import { retryDelay } from "./link.ts";
import { masterAddresses } from "./masters.ts";
import { pinnedMaster, trustMaster } from "./pin.ts";

const configOf = (options = {}) => testContext({ options }).config;

test("a master is a name or an address, with or without a port", () => {
  const found = masterAddresses(configOf({ master: ["a", "b:1", "::1", "[::1]:2"], master_port: 9 }));
  expect(found.map(({ host, port }) => `${host} ${port}`)).toEqual(["a 9", "b 1", "::1 9", "::1 2"]);
  for (const master of ["a:soon", "a:70000", "", []])
    expect(() => masterAddresses(configOf({ master }))).toThrow(/master/);
});

test("retries start quickly, are spread out, and never pass the limit", () => {
  expect([0, 1, 5000].map((failures) => retryDelay(failures, 10_000, 1))).toEqual([50, 100, 10_000]);
  expect(retryDelay(5000, 10_000, 0)).toBe(5000);
});

test("the key is private and lasts, and a damaged one is never replaced unasked", () => {
  const config = configOf();
  const file = `${ownFolder(config, "keys")}/minion.key`;
  expect(loadIdentity(config).publicKey).toEqual(loadIdentity(config).publicKey);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  fs.writeFileSync(file, "oops");
  expect(() => loadIdentity(config)).toThrow(/damaged/);
  expect(() => loadIdentity(configOf({ id: "a/b" }))).toThrow(/cannot be a minion's id/);
});

test("the first master is pinned, and master_finger overrules the pin", () => {
  const config = configOf();
  trustMaster(config, "aa:bb");
  trustMaster(config, "aa:bb");
  expect(() => trustMaster(config, "cc:dd")).toThrow(/trusts aa:bb/);
  const told = configOf({ root_dir: config.root, master_finger: "CC:DD" });
  expect(() => trustMaster(told, "aa:bb")).toThrow(/master_finger/);
  trustMaster(told, "cc:dd");
});

test.each([{}, { master_finger: "aa" }])("trust follows a master's rotations, and never goes back: %j", (options) => {
  const config = configOf(options);
  trustMaster(config, "aa");
  trustMaster(config, "cc", ["bb", "aa"]);
  trustMaster(config, "cc", ["bb", "aa"]);
  for (const [shown, ...earlier] of [["aa"], ["bb", "aa"], ["ee", "bb", "aa"]])
    expect(() => trustMaster(config, shown, earlier)).toThrow(/since replaced/);
  trustMaster(config, "dd", ["cc"]);
  expect(pinnedMaster(config)).toBe("dd");
});

test("a join token is offered only to a master that master_finger names", () => {
  const config = configOf();
  writeSecret(tokenFile(config), "a.b");
  trustMaster(config, "aa");
  expect(tokenToOffer(config)).toBeUndefined();
  expect(tokenToOffer(configOf({ root_dir: config.root, master_finger: "aa" }))).toBe("a.b");
});
