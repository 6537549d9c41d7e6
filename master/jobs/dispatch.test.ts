import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Dispatch, type Surroundings } from "./dispatch.ts";
import { Flight } from "./flight.ts";
import type { StoredJob } from "./records.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A dispatch to a minion that starts whatever it is sent. With `awayFor`, it has been gone for so many seconds. */
function dispatchOf(job: Partial<StoredJob>, awayFor?: number) {
  const peer = { isOpen: true, request: async () => "started" };
  const links = {
    serving: () => (awayFor === undefined ? { peer } : undefined),
    awaySince: () => performance.now() - (awayFor ?? 0) * 1000,
  };
  let verdict: string | undefined;
  const around = {
    links,
    timing: { timeout: 5, gather: 10, grace: 60 },
    giveUp: (_: unknown, status: string) => (verdict ??= status),
  };
  const dispatch = new Dispatch(new Flight(job as StoredJob, ["web1"]), "web1", around as unknown as Surroundings);
  dispatch.begin();
  const after = async (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000).then(() => verdict);
  return { dispatch, after };
}

test.each([
  [{}, 15],
  [{ patient: true }, 60],
])("a running job (%o) is waited for without end, and for %i s once its link has dropped", async (job, seconds) => {
  const { dispatch, after } = dispatchOf(job);
  expect(await after(86_400)).toBeUndefined();
  dispatch.left();
  expect([await after(seconds - 1), await after(2)]).toEqual([undefined, "lost"]);
});

test.each([
  [{}, 0, 5],
  [{ patient: true }, 20, 40],
  [{ patient: true, timeoutSeconds: 3 }, 0, 13],
])("a job (%o) for a minion that left %i s ago waits %i s for it", async (job, awayFor, seconds) => {
  const { after } = dispatchOf(job, awayFor);
  expect([await after(seconds - 1), await after(2)]).toEqual([undefined, "unreachable"]);
});

test("a minion that is long gone is not waited for", async () => {
  expect(await dispatchOf({ patient: true }, 3600).after(0.01)).toBe("unreachable");
});
