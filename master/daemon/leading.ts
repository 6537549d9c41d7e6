// What a cluster's leader does for all: it takes over the work of masters that have left, and runs the reactor.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../shared/errors.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { reactorOf } from "../reactor/reactor.ts";
import { configuredRules } from "../reactor/rules.ts";
import { runsOf } from "../runs/runs.ts";
import type { Daemon } from "./assemble.ts";

const RETRY_MS = 5000;

/** Resolves once this master knows the others' minions and, if it leads, has taken over what was left. */
export async function takePlaceIn(cluster: Cluster, master: Daemon): Promise<void> {
  const { relay, links, log, stopping } = master;
  const [runs, reactor] = [runsOf(master), reactorOf(master)];
  // Any master may come to lead, so each refuses to start on rules that it could not use.
  configuredRules(master.config);
  let isReacting = false;
  async function takeOver(): Promise<void> {
    if (!cluster.isLeader) return;
    // In this order, what is taken up finds the jobs and runs that it had started.
    await relay?.adopt();
    await runs.adopt();
    if (isReacting) return;
    await reactor.open();
    isReacting = true;
    reactor.begin();
  }
  async function insist(): Promise<void> {
    try {
      await takeOver();
    } catch (error) {
      if (stopping.aborted) return;
      log.error(`Work that a master left could not be taken over, and is tried again: ${messageOf(error)}`);
      await sleep(RETRY_MS).then(insist);
    }
  }
  cluster.news.on("cut off", () => {
    for (const { peer } of links.own) peer.close("this master cannot reach its store");
  });
  await runs.ready;
  await cluster.messages.listen();
  await relay?.meetOthers();
  let turn = insist();
  cluster.news.on("members", () => {
    turn = turn.then(insist);
  });
  await turn;
}
