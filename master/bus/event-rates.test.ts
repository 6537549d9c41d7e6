import { expect, test } from "vitest";
import { EventRates } from "./event-rates.ts";

test("a minion gets a burst and then its rate, and takes nothing from another", () => {
  const warnings: string[] = [];
  const rates = new EventRates(() => 10, { warning: (text) => void warnings.push(text) });
  rates.spend("a", 200, 0);
  expect(() => rates.spend("a", 1, 0)).toThrow("a fires over 10 events a second");
  rates.spend("b", 200, 0);
  expect(() => rates.spend("a", 11, 1000)).toThrow();
  rates.spend("a", 10, 1000);
  expect([rates.refused, warnings.length]).toEqual([12, 1]);
});
