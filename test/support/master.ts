// A master inside the test's own process, for scripted minions. It has no workers, so a pillar is just its minion's id.
import { onTestFinished } from "vitest";
import type { BusEvent } from "../../master/bus/bus.ts";
import { type RunningMaster, startMaster } from "../../master/daemon/start.ts";
import type { Config } from "../../shared/config/config.ts";
import { createLogger } from "../../shared/host/log.ts";
import { type Data, toDict } from "../../shared/values/value.ts";
import { scratch } from "./scratch.ts";
import { storeOption } from "./stores.ts";

export interface TestMaster extends RunningMaster {
  /** Stops it, and starts another on the same folders. */
  restart(): Promise<TestMaster>;
  /** Every stored event that matches. */
  events(tag: string): Promise<BusEvent[]>;
}

export async function testMaster(options: Record<string, Data> = {}, root = scratch()): Promise<TestMaster> {
  const patient = { timeout: 600, reconnect_grace: 600 };
  const written = toDict({
    interface: "127.0.0.1",
    ret_port: 0,
    file_roots: { base: [`${root}/salt`] },
    ...patient,
    ...(await storeOption(root)),
    ...options,
  });
  const config: Config = { role: "master", id: "boss", directory: root, root, written, places: new Map() };
  const running = await startMaster(config, createLogger("error"));
  onTestFinished(running.stop);
  running.master.compilePillar = async ({ id }) => toDict({ owner: id });
  return {
    ...running,
    restart: () => running.stop().then(() => testMaster(options, root)),
    async events(tag) {
      const found: BusEvent[] = [];
      for await (const event of running.master.bus.follow({ after: 0, tag }, AbortSignal.abort())) found.push(event);
      return found;
    },
  };
}
