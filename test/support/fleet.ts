// Fleets for tests. Each is closed when its test or file ends, and a test that fails shows the daemons' logs.
import { afterAll, afterEach, beforeAll, onTestFinished, type TestContext } from "vitest";
import { type FleetOptions, FleetSite } from "./fleet-site.ts";

export type { FleetOptions, FleetSite };

function showLogsIfFailed(fleet: FleetSite, task: TestContext["task"]): void {
  if (task.result?.state === "fail") console.error(fleet.logs());
}

/** A fleet for the current test alone. */
export function startFleet(options: FleetOptions = {}): Promise<FleetSite> {
  const fleet = new FleetSite(options);
  onTestFinished(({ task }) => {
    showLogsIfFailed(fleet, task);
    fleet.close();
  });
  return fleet.up();
}

/** A fleet for a whole file or `describe`: `const fleet = sharedFleet({...})`, outside any test. */
export function sharedFleet(options: FleetOptions = {}): FleetSite {
  const fleet = new FleetSite(options);
  beforeAll(async () => void (await fleet.up()));
  afterEach(({ task }) => showLogsIfFailed(fleet, task));
  afterAll(() => fleet.close());
  return fleet;
}
