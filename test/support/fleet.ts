// Fleets for tests. Each is closed when its test or file ends, and a test that fails shows the daemons' logs.
import { afterAll, afterEach, beforeAll, onTestFinished, type TestContext } from "vitest";
import { type FleetOptions, FleetSite } from "./fleet-site.ts";

export type { FleetOptions, FleetSite };

function showLogsIfFailed(fleet: FleetSite, task: TestContext["task"]): void {
  if (task.result?.state === "fail") console.error(fleet.logs());
}

export function forThisTest<Fleet extends FleetSite>(fleet: Fleet): Promise<Fleet> {
  onTestFinished(({ task }) => {
    showLogsIfFailed(fleet, task);
    fleet.close();
  });
  return fleet.up();
}

export function forAllTests<Fleet extends FleetSite>(fleet: Fleet): Fleet {
  beforeAll(async () => void (await fleet.up()));
  afterEach(({ task }) => showLogsIfFailed(fleet, task));
  afterAll(() => fleet.close());
  return fleet;
}

/** A fleet for the current test alone. */
export const startFleet = (options: FleetOptions = {}): Promise<FleetSite> => forThisTest(new FleetSite(options));

/** A fleet for a whole file or `describe`: `const fleet = sharedFleet({...})`, outside any test. */
export const sharedFleet = (options: FleetOptions = {}): FleetSite => forAllTests(new FleetSite(options));
