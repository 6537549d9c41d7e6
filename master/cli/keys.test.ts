import { expect, test } from "vitest";
import { keyTable } from "./keys.ts";

const fingerprint = Array.from({ length: 32 }, (_, i) => i.toString(16).padStart(2, "0")).join(":");
const keys = [{ id: "web1", status: "pending", address: "10.0.0.11", fingerprint, labels: new Map() }];

test("a key has one line where there is room", () => {
  expect(keyTable(keys, Infinity).split("\n").slice(1)).toEqual([`web1  pending  10.0.0.11  ${fingerprint}`]);
});

test("a narrow terminal gets the whole fingerprint, folded in its column", () => {
  const [heading, first, second] = keyTable(keys, 80).split("\n");
  const column = heading.indexOf("FINGERPRINT");
  expect(first.slice(column) + second.slice(column)).toBe(fingerprint);
  expect(Math.max(first.length, second.length)).toBeLessThanOrEqual(80);
});
