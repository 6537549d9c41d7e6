// What an accepted minion may ask. Who it is comes from its link, and never from what it sends.
import { UserError } from "../../shared/errors.ts";
import { runDefinition } from "../../shared/functions/call.ts";
import type { PillarRequest } from "../../shared/functions/context.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { TO_MASTER } from "../../shared/protocol/messages.ts";
import { serve } from "../../shared/protocol/methods.ts";
import type { Dispatch } from "../../shared/protocol/peer.ts";
import { asList, type Dict, isDict, type Value } from "../../shared/values/value.ts";
import { checkTag, wrapped } from "../bus/minion-tags.ts";
import type { Link } from "../gateway/links.ts";
import { asks } from "../modules.generated.ts";
import type { AskDefinition } from "../services.ts";
import type { Daemon } from "./assemble.ts";
import { readChunk } from "./files.ts";
import { masterOptions } from "./master.options.ts";

const askable = new Catalogue<AskDefinition>("request", asks);

class Session {
  #life?: { process: string; boot?: string };

  constructor(
    private readonly daemon: Daemon,
    private readonly link: Link,
  ) {}

  async pillar(request: PillarRequest, grains: Dict | undefined, inForce = false): Promise<Dict> {
    const { id, peer } = this.link;
    const { minions, compilePillar } = this.daemon;
    const pillar = await compilePillar({ id, grains: grains ?? minions.find(id)?.grains ?? new Map() }, request);
    // Its key may have been replaced meanwhile.
    if (inForce && peer.isOpen) await minions.cache(id, "pillar", pillar);
    return pillar;
  }

  async introduce(process: string, boot: string | undefined, grains: Dict): Promise<{ pillar?: Dict }> {
    const { config, links, minions } = this.daemon;
    const { max_minions } = masterOptions.read(config);
    if (max_minions > 0 && links.connectedCount >= max_minions && !links.serving(this.link.id)) {
      throw new UserError(`The master has its max_minions of ${max_minions} connected.`);
    }
    const known = minions.find(this.link.id);
    this.#life = { process, boot };
    await minions.cache(this.link.id, "grains", grains);
    return known?.process?.id === process && known.pillar ? {} : { pillar: await this.pillar({}, grains, true) };
  }

  async reconcile(ledger: string, jids: readonly string[]): Promise<void> {
    const { links, jobs, minions, bus, presence, log } = this.daemon;
    const [{ id, peer }, life] = [this.link, this.#life];
    if (!life) throw new UserError("A minion introduces itself before it reconciles.");
    this.#life = undefined;
    log.info(`${id} has connected from ${this.link.address}.`);
    links.promote(this.link, () => {
      void peer.closed.then((reason) => log.info(`${id} has gone: ${reason}.`));
      jobs.left(id);
      presence.changed();
    });
    presence.changed();
    jobs.reconcile(this.link, jids, minions.hasLostLedger(id, ledger));
    // These two share a commit, so the event is stored once for each process whenever the master stops.
    if (minions.find(id)?.process?.id !== life.process) {
      const tag = `salt/minion/${id}/start`;
      bus.announce(tag, wrapped(id, tag, `Minion ${id} started at ${new Date().toISOString()}`), id);
    }
    await minions.joined(id, { ...life, ledger });
  }

  fire(tag: string, data: Value): Promise<void> {
    const { id } = this.link;
    checkTag(id, tag, this.daemon.log);
    return this.daemon.bus.fire(tag, wrapped(id, tag, data), id);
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
  return serve(TO_MASTER, {
    introduce: ({ process, boot, grains }) => session.introduce(process, boot, grains),
    reconcile: ({ ledger, jobs: jids }) => session.reconcile(ledger, jids),
    result: (result) => jobs.receive(link.id, result),
    labels: () => keys.labelsOf(link.id),
    grains: ({ grains }) => minions.cache(link.id, "grains", grains),
    pillar: ({ grains, inForce, ...request }) => session.pillar(request, grains, inForce),
    "file.environments": () => daemon.files.environments(),
    "file.list": ({ saltenv, folder }) => daemon.files.list(saltenv, folder),
    "file.stat": ({ path, saltenv }) => daemon.files.stat(path, saltenv),
    "file.read": (params) => readChunk(daemon.files, params),
    event: ({ tag, data }) => session.fire(tag, data),
    ask: ({ method, params }) => session.ask(method, params),
    askRepeatably: ({ method, params }) => session.ask(method, params),
  });
}
