// Puts the daemon's services together, over a store that is open.

import { functions } from "../../minion/entry.ts";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { stackOf } from "../../shared/errors.ts";
import { rootsClient } from "../../shared/files/roots.ts";
import { runDefinition } from "../../shared/functions/call.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import type { Logger } from "../../shared/host/log.ts";
import type { Dispatch } from "../../shared/protocol/peer.ts";
import { WorkerLostError } from "../../shared/protocol/worker-pool.ts";
import { targetingOptions } from "../../shared/targeting/targeting.options.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { EventRates } from "../bus/event-rates.ts";
import { StoredBus } from "../bus/stored-bus.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { sharedIdentity } from "../cluster/identity.ts";
import { controlMethods } from "../control/server.ts";
import { loadIdentity, type MasterIdentity } from "../gateway/certificate.ts";
import { Links, type Route } from "../gateway/links.ts";
import type { Timing } from "../jobs/dispatch.ts";
import { Dispatcher } from "../jobs/dispatcher.ts";
import { JobRecords } from "../jobs/records.ts";
import type { Relay } from "../jobs/relay.ts";
import { Directory } from "../keys/directory.ts";
import { Keyring } from "../keys/keyring.ts";
import { keyOptions } from "../keys/keys.options.ts";
import { keyPolicy } from "../keys/policy.ts";
import { Selector } from "../keys/selector.ts";
import { Tokens } from "../keys/tokens.ts";
import { masterOptions } from "../master.options.ts";
import * as modules from "../modules.generated.ts";
import type { Master, RunnerDefinition } from "../services.ts";
import { isOutOfRoom } from "../store/full-disk.ts";
import type { Store } from "../store/store.ts";
import type { execute, pillar } from "../worker/master.tasks.ts";
import type { tryRegexes } from "../worker/targets.tasks.ts";
import { createWorkers } from "../worker/workers.ts";
import { withCustomRunners } from "./custom-runners.ts";
import { presenceEvents } from "./presence.ts";

/** The services, with what only the daemon itself may do to them. */
export interface Daemon extends Master {
  readonly bus: StoredBus;
  readonly keys: Keyring;
  readonly minions: Directory;
  readonly jobs: Dispatcher;
  readonly workers: ReturnType<typeof createWorkers>;
  readonly records: JobRecords;
  readonly links: Links;
  /** In a cluster. */
  readonly relay?: Relay;
  /** Makes a route the minion's, and compares the jobs that it has with those that are open for it. */
  arrived(route: Route, jids: readonly string[], hasLostLedger: boolean): void;
  readonly control: Dispatch;
  readonly identity: MasterIdentity;
  onFault(error: unknown, method: string): void;
  /** Replaces `config` and `files`, so what lives long reads them from here each time. If it throws, nothing has changed. */
  reconfigure(config: Config): void;
}

const runners = new Catalogue<RunnerDefinition>("runner", modules.runners);
const wheels = new Catalogue<RunnerDefinition>("wheel function", modules.wheels);
const CATALOGUES = { function: functions, wheel: wheels };

function recorded(kind: "runner" | "wheel", master: () => Master): Master["runner"] {
  return async (
    call,
    { user, jid = master().jobs.newJid(), signal = master().stopping, progress = async () => {}, view },
  ) => {
    const definition = await (kind === "runner" ? master().runners : wheels).get(call.function);
    const context = { ...master(), ...view, user, jid, signal, progress, call };
    return master().jobs.record(kind, { jid, call, user }, () =>
      runDefinition(call.function, definition, context, call.args, call.kwargs),
    );
  };
}

/** A pillar that kills its worker is a render error like any other: its minion must still be able to join. */
function asRenderError(error: unknown, id: string, { log, stopping }: Master): Dict {
  if (!(error instanceof WorkerLostError) || stopping.aborted) throw error;
  const message = `The pillar of ${id} could not be compiled. ${error.message}`;
  log.error(message);
  return toDict({ _errors: [message] });
}

function timingOf(config: Config): Timing {
  const { timeout, gather_job_timeout: gather, reconnect_grace: grace } = masterOptions.read(config);
  return { timeout, gather, grace };
}

export async function assemble(
  config: Config,
  log: Logger,
  store: Store,
  stopping: AbortSignal,
  cluster?: Cluster,
): Promise<Daemon> {
  const timing = timingOf(config);
  const onFault = (error: unknown, method: string): void =>
    log.error(`'${method}' failed: ${isOutOfRoom(error) ? error : stackOf(error)}`);
  const [links, messages] = [new Links(), cluster?.messages];
  const bus = await StoredBus.open(store, log, cluster);
  const { nodegroups } = targetingOptions.read(config);
  const selector = new Selector((trial) => workers.run<typeof tryRegexes>("targets.tryRegexes", trial));
  const minions = new Directory(store, links, nodegroups, (id) => keys.labelsOf(id), selector, messages);
  const records = new JobRecords(store, cluster?.self);
  const jobs = new Dispatcher({
    ...{ id: config.id, records, bus, links, minions, log, cluster },
    timing,
    describe: async (kind, name) => (kind === "runner" ? daemon.runners : CATALOGUES[kind]).find(name),
  });
  let policy = keyPolicy(config, log);
  const keys: Keyring = new Keyring({
    ...{ store, bus, links, messages },
    policy: (id) => policy(id),
    get maxPending() {
      return keyOptions.read(daemon.config).max_pending_keys;
    },
    onAccept(id) {
      minions.enter(id);
      links.expect(id);
    },
    onRevoke(id) {
      minions.forget(id);
      jobs.revoked(id);
      daemon.eventRates.forget(id);
    },
  });
  const identity = await loadIdentity(ownFolder(config, "keys"), messages && sharedIdentity(store, messages));
  identity.onRotate((earlier) => {
    const { fingerprint } = identity;
    log.warning(`The master's key was rotated. Its fingerprint is ${fingerprint}`);
    for (const link of links.own)
      if (links.serving(link.id) === link) link.peer.notify("rotated", { fingerprint, earlier });
  });
  const presence = presenceEvents({ config, bus, stopping, cluster }, links);
  const arrived: Daemon["arrived"] = (route, jids, hasLostLedger) => {
    links.promote(route, () => {
      if (!route.via) void route.peer.closed.then((reason) => log.info(`${route.id} has gone: ${reason}.`));
      jobs.left(route);
      presence.changed();
    });
    presence.changed();
    jobs.reconcile(route, jids, hasLostLedger);
  };
  const relay = cluster && new (await import("../jobs/relay.ts")).Relay({ cluster, links, jobs, records, arrived });
  const control = controlMethods(() => daemon);
  const workers = createWorkers(config, control, onFault);
  const daemon: Daemon = {
    ...{
      config,
      log,
      stopping,
      store,
      bus,
      keys,
      minions,
      jobs,
      workers,
      wheels,
      records,
      links,
      control,
      onFault,
    },
    ...{ identity, cluster, relay, arrived },
    tokens: new Tokens(store),
    eventRates: new EventRates(() => masterOptions.read(daemon.config).max_minion_event_rate, log),
    get runners() {
      return withCustomRunners(runners, daemon);
    },
    files: rootsClient(config, log),
    reconfigure(next) {
      Object.assign(daemon, { config: next, files: rootsClient(next, log) });
      Object.assign(timing, timingOf(next));
      policy = keyPolicy(next, log);
      minions.nodegroups = targetingOptions.read(next).nodegroups;
      workers.reconfigure(next);
    },
    runner: recorded("runner", () => daemon),
    wheel: recorded("wheel", () => daemon),
    execute: (call, { jid, user, signal }) =>
      workers.run<typeof execute>("master.execute", call, { jid, user, signal }),
    compilePillar: ({ id, grains }, request, options) =>
      workers
        .run<typeof pillar>("master.pillar", { id, grains, labels: keys.labelsOf(id), request }, options)
        .catch((error) => asRenderError(error, id, daemon)),
  };
  await Promise.all([keys.load(), minions.load(), jobs.load()]);
  return daemon;
}
