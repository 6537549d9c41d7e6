// What an accepted minion may ask. Who it is comes from its link, and never from what it sends.
import { UserError } from "../../shared/errors.ts";
import { runDefinition } from "../../shared/functions/call.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import type { Lane } from "../../shared/protocol/fair-queue.ts";
import { type StartWishes, TO_MASTER } from "../../shared/protocol/messages.ts";
import { type ParamsOf, serve } from "../../shared/protocol/methods.ts";
import type { Dispatch } from "../../shared/protocol/peer.ts";
import { asList, type Dict, isDict, type Value } from "../../shared/values/value.ts";
import { checkTag, wrapped } from "../bus/minion-tags.ts";
import type { Link } from "../gateway/links.ts";
import { Turnstile } from "../gateway/turnstile.ts";
import { masterOptions } from "../master.options.ts";
import { asks } from "../modules.generated.ts";
import { type AskDefinition, perMaster } from "../services.ts";
import type { Daemon } from "./assemble.ts";
import { readChunk } from "./files.ts";

const askable = new Catalogue<AskDefinition>("request", asks);
const turnstileOf = perMaster(() => new Turnstile());

class Session {
  #life?: { process: string; boot?: string; start?: StartWishes; since: number };

  constructor(
    private readonly daemon: Daemon,
    private readonly link: Link,
  ) {}

  /** A minion most likely asks for the sake of its latest job. So a job for one does not wait behind a job for all. */
  get lane(): Lane {
    return ["minion", this.daemon.jobs.latestOf(this.link.id) ?? "", this.link.id];
  }

  async pillar({ grains, inForce, ...request }: ParamsOf<typeof TO_MASTER.pillar>, signal: AbortSignal): Promise<Dict> {
    const { id, peer } = this.link;
    const { config, bus, minions, compilePillar } = this.daemon;
    await this.daemon.cluster?.messages.catchUp();
    // Pillar targets, `allow_tgt` and `peer` go by the cached one.
    if (inForce && request.override?.size) throw new UserError("A pillar with an override cannot be put in force.");
    const owner = { id, grains: grains ?? minions.find(id)?.grains ?? new Map() };
    const pillar = await compilePillar(owner, request, { lane: this.lane, signal });
    // Its key may have been replaced meanwhile.
    if (!inForce || !peer.isOpen) return pillar;
    const cached = minions.cache(id, "pillar", pillar);
    if (masterOptions.read(config).minion_data_cache_events) {
      bus.announce(`minion/refresh/${id}`, { "Minion data cache refresh": id }, id);
    }
    await cached;
    return pillar;
  }

  async introduce(
    { process, boot, grains, start }: ParamsOf<typeof TO_MASTER.introduce>,
    signal: AbortSignal,
  ): Promise<{ pillar?: Dict }> {
    const { config, links, minions, relay } = this.daemon;
    const { max_minions } = masterOptions.read(config);
    if (max_minions > 0 && links.connectedCount >= max_minions && !links.serving(this.link.id)) {
      throw new UserError(`The master has its max_minions of ${max_minions} connected.`);
    }
    const since = relay ? await relay.stamp(this.link.id) : 0;
    const known = minions.find(this.link.id);
    this.#life = { process, boot, start, since };
    await minions.cache(this.link.id, "grains", grains);
    return known?.process?.id === process && known.pillar
      ? {}
      : { pillar: await this.pillar({ grains, inForce: true }, signal) };
  }

  async reconcile(ledger: string, jids: readonly string[]): Promise<void> {
    const { jobs, minions, relay, arrived, log } = this.daemon;
    const [{ id, peer }, life] = [this.link, this.#life];
    if (!life) throw new UserError("A minion introduces itself before it reconciles.");
    this.#life = undefined;
    const hasLostLedger = minions.hasLostLedger(id, ledger);
    if (relay?.serve(this.link, life.since, jids, hasLostLedger) === false) return peer.close("it has a later link");
    log.info(`${id} has connected from ${this.link.address}.`);
    arrived(this.link, jids, hasLostLedger);
    // These two share a commit, so the event is stored once for each process whenever the master stops.
    const known = minions.find(id)?.process;
    const isNew = !known || (known.id !== life.process && !life.start?.isDone);
    if (isNew) this.#announceStart(life.start);
    await minions.joined(id, { ...life, ledger });
    const call = isNew && life.start?.states;
    if (call)
      await jobs.publish({ call, target: { expression: [id], type: "list" }, user: `minion:${id}`, patient: true });
  }

  #announceStart(wishes: StartWishes | undefined): void {
    const [{ id }, { bus, minions }] = [this.link, this.daemon];
    const names = wishes?.grains ?? [];
    const all = names.length ? minions.find(id)?.grains : undefined;
    const grains = all && new Map([...all].filter(([name]) => names.includes(String(name))));
    const text = `Minion ${id} started at ${new Date().toISOString()}`;
    for (const tag of [...(wishes?.legacyEvent ? ["minion_start"] : []), `salt/minion/${id}/start`]) {
      bus.announce(tag, { ...wrapped(id, tag, text), grains }, id);
    }
  }

  fire(tag: string, data: Value, user: string | undefined): Promise<void> {
    const { id } = this.link;
    this.daemon.eventRates.spend(id);
    checkTag(id, tag, this.daemon);
    return this.daemon.bus.fire(tag, wrapped(id, tag, data), id, user);
  }

  async ask(name: string, params: Value): Promise<Value> {
    const [args, kwargs] = isDict(params) ? [[], params] : [asList(params), {}];
    const context = { ...this.daemon, minion: this.link.id };
    return (await runDefinition(name, await askable.get(name), context, args, kwargs)).value;
  }
}

export function minionMethods(daemon: Daemon, link: Link): Dispatch {
  const { jobs, keys, minions } = daemon;
  const session = new Session(daemon, link);
  const methods = serve(TO_MASTER, {
    introduce: (params, { signal }) => session.introduce(params, signal),
    reconcile: ({ ledger, jobs: jids }) => session.reconcile(ledger, jids),
    result(result, incoming) {
      incoming.isUnhurried = jobs.isSurvey(result.jid);
      return (daemon.relay ?? jobs).receive(link.id, result);
    },
    labels: () => keys.labelsOf(link.id),
    grains: ({ grains }) => minions.cache(link.id, "grains", grains),
    pillar: (params, { signal }) => session.pillar(params, signal),
    "file.environments": () => daemon.files.environments(),
    "file.list": ({ saltenv, folder }) => daemon.files.list(saltenv, folder),
    "file.stat": ({ path, saltenv }) => daemon.files.stat(path, saltenv),
    "file.read": (params) => readChunk(daemon.files, params),
    event: ({ tag, data, user }) => session.fire(tag, data, user),
    ask: ({ method, params }) => session.ask(method, params),
    askRepeatably: ({ method, params }) => session.ask(method, params),
  });
  return turnstileOf(daemon).guard(link.peer, () => session.lane, methods);
}
