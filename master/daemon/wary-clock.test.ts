import { expect, onTestFinished, test, vi } from "vitest";
import { WaryClock } from "./wary-clock.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];

test.each([
  ["ahead", [400 * DAY]],
  ["back and then right again", [-400 * DAY, 400 * DAY]],
])("with the clock set %s, what is stamped lasts its lifetime, and then goes", (_, jumps) => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const clock = new WaryClock();
  const stamps = jumps.map((jump) => {
    const stamp = Date.now();
    clock.look();
    vi.setSystemTime(stamp + jump);
    return stamp;
  });
  const expiredAfter = (ms: number): number[] => {
    vi.advanceTimersByTime(ms);
    clock.look();
    return stamps.filter((stamp) => stamp < clock.now(DAY) - DAY);
  };
  expect(expiredAfter(0)).toEqual([]);
  expect(expiredAfter(DAY - HOUR)).toEqual([]);
  expect(expiredAfter(2 * HOUR)).toEqual(stamps);
});
