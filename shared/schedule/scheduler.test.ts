import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createLogger } from "../host/log.ts";
import { formatDate } from "../values/strftime.ts";
import { type Data, toDict } from "../values/value.ts";
import { readMoment } from "./moments.ts";
import { Scheduler } from "./scheduler.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const local = (text: string): number => new Date(text).getTime();

// A Monday, far from any change of summer time.
beforeEach(() => void vi.useFakeTimers({ now: local("2030-01-07T12:00:00") }));
afterEach(() => void vi.useRealTimers());

/** What daemons share through their store, and what they did. */
class World {
  readonly turns = new Map<string, number>();
  readonly fired: string[] = [];
  readonly logged: string[] = [];
  running = 0;

  daemon(schedule: Record<string, Data>, whens: Record<string, Data> = {}): Scheduler {
    const scheduler = new Scheduler({
      log: createLogger("warning", (_, message) => this.logged.push(message)),
      claim: (name, { time, from, to }) => {
        const last = this.turns.get(name) ?? 0;
        return (last <= from || last > to) && this.turns.set(name, time).has(name);
      },
      running: () => this.running,
      start: (_, call) => this.fired.push(`${call.function} ${formatDate("%a %H:%M:%S")}`),
    });
    scheduler.set(toDict(schedule), toDict(whens));
    return scheduler;
  }
}

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

async function turnsOf(entry: Record<string, Data>, hours: number, settings = {}): Promise<string> {
  const world = new World();
  world.daemon({ job: { function: "f", ...entry }, ...settings }, { "tea time": "4:30pm" });
  await pass(hours * HOUR);
  expect(world.logged).toEqual([]);
  return world.fired
    .join(", ")
    .replaceAll("f ", "")
    .replaceAll(/:00(?=,|$)/g, "");
}

test.each<[Record<string, Data>, number, string]>([
  [{ hours: 1, minutes: 30 }, 3, "Mon 13:30, Mon 15:00"],
  [{ hours: 1, run_on_start: true }, 1, "Mon 12:00, Mon 13:00"],
  [{ hours: 1, run_on_start: true, enabled: false }, 2, ""],
  [{ days: 30 }, 30 * 24, "Wed 12:00"],
  [{ cron: "*/20 13 * * mon" }, 48, "Mon 13:00, Mon 13:20, Mon 13:40"],
  [{ cron: "5 13 * * * 30" }, 2, "Mon 13:05:30"],
  [{ when: "5:00pm" }, 48, "Mon 17:00, Tue 17:00"],
  [{ when: ["Monday 9am", "Wed 17:00", "tea time"] }, 28, "Mon 16:30"],
  [{ when: ["Monday 9am", "Wed 17:00"] }, 7 * 24, "Wed 17:00, Mon 09:00"],
  [{ once: "2030-01-08T01:02:03" }, 72, "Tue 01:02:03"],
  [{ once: "08.01.30 01pm", once_fmt: "%d.%m.%y %I%p" }, 72, "Tue 13:00"],
  [{ once: "2030-01-07T11:00:00" }, 72, ""],
  [{ hours: 1, splay: { start: 60, end: 60 } }, 3, "Mon 13:01, Mon 14:02"],
  [{ cron: "0 * * * *", splay: { start: 60, end: 60 } }, 3, "Mon 13:01, Mon 14:01"],
  [{ hours: 1, range: { start: "2pm", end: "3pm" } }, 5, "Mon 14:00, Mon 15:00"],
  [{ hours: 1, range: { start: "2pm", end: "3pm", invert: true } }, 4, "Mon 13:00, Mon 16:00"],
  [{ hours: 1, range: { start: "11:30pm", end: "1:30am" } }, 24, "Tue 00:00, Tue 01:00"],
  [{ hours: 1, after: "1/7/2030 1:30pm", until: "Jan 7, 2030 15:30" }, 9, "Mon 14:00, Mon 15:00"],
  [{ hours: 1, skip_during_range: { start: "1:30pm", end: "3:30pm" } }, 4, "Mon 13:00, Mon 16:00"],
  [
    { when: ["2pm", "3pm"], skip_during_range: { start: "1pm", end: "4pm" }, run_after_skip_range: true },
    9,
    "Mon 16:00:01",
  ],
  [
    {
      cron: "0 * * * *",
      skip_explicit: [{ time: "2030-01-07T13:00:00" }],
      run_explicit: [{ time: "2030-01-07T13:10:00" }],
    },
    2,
    "Mon 13:10, Mon 14:00",
  ],
])("%j", async (entry, hours, expected) => {
  expect(await turnsOf(entry, hours)).toBe(expected);
});

test("the schedule's own settings count for each job", async () => {
  const settings = { skip_during_range: { start: "1:30pm", end: "2:30pm" }, skip_function: "other" };
  expect(await turnsOf({ hours: 1 }, 2, settings)).toBe("Mon 13:00, other Mon 14:00");
  expect(await turnsOf({ hours: 1 }, 2, { enabled: false })).toBe("");
});

test("a turn is skipped while maxrunning are running", async () => {
  const world = new World();
  world.running = 1;
  const scheduler = world.daemon({
    one: { function: "one", hours: 1 },
    two: { function: "two", hours: 1, maxrunning: 2 },
  });
  await pass(HOUR);
  expect(world.fired).toEqual(["two Mon 13:00:00"]);
  expect(scheduler.status("one")).toEqual({ skipReason: "maxrunning", next: local("2030-01-07T14:00:00") });
});

test("a bad entry is named once, and the others keep their timers", async () => {
  const world = new World();
  const good = { function: "good", hours: 1 };
  const scheduler = world.daemon({ good });
  await pass(30 * MINUTE);
  const bad = {
    a: { function: "f", cron: "61 * * * *" },
    b: { function: "f", when: 1020 },
    c: { function: "f", seconds: 5, cron: "* * * * *" },
    d: { seconds: 5 },
    e: "text",
    f: { function: "f", seconds: 0 },
    g: { function: "f", seconds: 5, returner: "nowhere" },
    h: { function: "f", secnds: 5 },
  };
  for (const _ of [1, 2]) scheduler.set(toDict({ ...bad, good }));
  await pass(30 * MINUTE);
  expect(world.fired).toEqual(["good Mon 13:00:00"]);
  expect(world.logged.map((line) => /job '(\w)'/.exec(line)?.[1])).toEqual(Object.keys(bad));
  expect(world.logged.join()).toMatch(/put it in quotes.*Did you mean 'seconds'/);
  scheduler.close();
  expect(vi.getTimerCount()).toBe(0);
});

describe("nothing fires twice", () => {
  const schedule = { cron: { function: "cron", cron: "30 12 * * *" }, when: { function: "when", when: "12:30" } };
  const both = (day: string): string[] => [`cron ${day} 12:30:00`, `when ${day} 12:30:00`];

  test.each([false, true])("when the clock is set back, with a restart: %s", async (restarts) => {
    const world = new World();
    const first = world.daemon(schedule);
    await pass(HOUR);
    if (restarts) first.close();
    vi.setSystemTime(local("2030-01-07T12:00:00"));
    if (restarts) world.daemon(schedule);
    await pass(25 * HOUR);
    expect(world.fired).toEqual([...both("Mon"), ...both("Tue")]);
  });

  test("when the clock leaps ahead, and a clock that was years wrong silences nothing", async () => {
    const world = new World();
    world.daemon({ ...schedule, steady: { function: "steady", days: 5 } });
    vi.setSystemTime(local("2035-01-08T14:00:00"));
    await pass(23 * HOUR);
    expect(world.fired.splice(0)).toEqual(["cron Mon 14:01:00", ...both("Tue")]);
    vi.setSystemTime(local("2030-01-09T12:00:00"));
    await pass(HOUR);
    expect(world.fired).toEqual(both("Wed"));
  });

  test("among daemons that share their turns, and another goes on when one stops", async () => {
    const world = new World();
    const all = { ...schedule, steady: { function: "steady", hours: 1 } };
    const first = world.daemon(all);
    await pass(20 * MINUTE);
    world.daemon(all);
    await pass(2 * HOUR);
    first.close();
    await pass(HOUR);
    expect(world.fired).toEqual([...both("Mon"), "steady Mon 13:00:00", "steady Mon 14:00:00", "steady Mon 15:20:00"]);
  });
});

test("times are read in the usual ways, and no others", () => {
  const read = (text: string): number => readMoment("when", text).seenFrom(Date.now());
  for (const text of ["2030-03-04 17:05", "3/4/2030 5:05 PM", "Monday, March 4th 2030 at 5:05pm", "4 Mar 17:05"])
    expect(read(text), text).toBe(local("2030-03-04T17:05:00"));
  expect(read("2030-03-04T17:05:00-02:30")).toBe(Date.UTC(2030, 2, 4, 19, 35));
  expect(read("12am")).toBe(local("2030-01-07T00:00:00"));
  for (const text of ["", "soon", "25:00", "13pm", "2030-02-30", "mon tue 5pm"])
    expect(() => read(text), text).toThrow("not a time");
});
