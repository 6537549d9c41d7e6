// Lets any master's jobs reach any master's minions. The master that published a job owns it, and gives every verdict.
// The one that has the minion's link passes the job down and the result up, and tells all others who comes and goes.
import { setTimeout as sleep } from "node:timers/promises";
import type { ResultMessage, TO_MINION } from "../../shared/protocol/messages.ts";
import { asker } from "../../shared/protocol/methods.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Question, Topic } from "../cluster/topic.ts";
import type { Link, Links, Route } from "../gateway/links.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { JobRecords } from "./records.ts";
import { type LinkName, NOTIFY, RemoteRoute, START } from "./remote-route.ts";

interface Arrival extends LinkName {
  readonly address: string;
  readonly jids: readonly string[];
  readonly hasLostLedger: boolean;
}

/** An arrival, or with the name alone a departure. One topic keeps them in order. */
const MOVED: Topic<Arrival | LinkName> = { name: "link.moved" };
const INTRODUCE: Question<null, null> = { name: "link.introduce" };
const HOLDS: Question<LinkName & { jid: string }, boolean | "gone"> = { name: "link.holds" };
const RESULT: Question<{ minion: string; result: ResultMessage }, void> = { name: "job.result" };

/** How long a new master waits to hear of the others' minions. One that is dead never answers. */
const INTRODUCTIONS_MS = 3000;

interface Served {
  readonly link: Link;
  readonly since: number;
  /** The jobs that the minion has, but for this master's own, each with its owner if that is known. */
  readonly held: Map<string, string | undefined>;
}

export interface RelayParts {
  readonly cluster: Cluster;
  readonly links: Links;
  readonly jobs: Dispatcher;
  readonly records: JobRecords;
  /** Makes a route the minion's, and compares its jobs. */
  arrived(route: Route, jids: readonly string[], hasLostLedger: boolean): void;
}

export class Relay {
  readonly #served = new Map<string, Served>();
  /** The `since` of each minion's latest link, also after that has ended. */
  readonly #latest = new Map<string, number>();

  constructor(private readonly parts: RelayParts) {
    const { messages, questions, lease, news } = parts.cluster;
    messages.on(MOVED, (heard) => {
      for (const { sender, body } of heard) this.#moved(sender, body);
    });
    messages.on(NOTIFY, (heard) => {
      for (const { body } of heard) this.#find(body)?.link.peer.notify(body.method, body.params);
    });
    questions.answer(START, async ({ job, ...name }, owner) => {
      const served = this.#find(name);
      if (!served) return "gone";
      const { peer } = served.link;
      const startBy = job.startBy - lease.now() + performance.now();
      const answer = await asker<typeof TO_MINION>(peer)("job", { ...job, startBy }).catch((error) =>
        peer.isOpen ? Promise.reject(error) : ("gone" as const),
      );
      if (answer === "started") served.held.set(job.jid, owner);
      return answer;
    });
    questions.answer(HOLDS, ({ jid, ...name }) => this.#find(name)?.held.has(jid) ?? "gone");
    questions.answer(INTRODUCE, (_, newcomer) => {
      for (const served of this.#served.values()) messages.tell(MOVED, arrivalOf(served, false), newcomer);
      return null;
    });
    questions.answer(RESULT, async ({ minion, result }) => {
      await parts.jobs.adopting;
      await parts.jobs.receive(minion, result);
    });
    news.on("members", () => this.#dropRoutesOfTheGone());
  }

  /** Learns which minions the other masters have. */
  async meetOthers(): Promise<void> {
    const { members, self, questions } = this.parts.cluster;
    const answers = members.filter(({ id }) => id !== self).map(({ id }) => questions.ask(id, INTRODUCE, null));
    await Promise.race([Promise.allSettled(answers), sleep(INTRODUCTIONS_MS, undefined, { ref: false })]);
  }

  /**
   * The `since` for a link that is introducing itself. The minion has yet to hear the answer, so this is taken before
   * any later link of its begins, however long this master then stalls.
   */
  async stamp(id: string): Promise<number> {
    const { messages, lease } = this.parts.cluster;
    await messages.catchUp();
    return Math.max(Math.floor(lease.now()), (this.#latest.get(id) ?? 0) + 1);
  }

  /** False if the minion has made a later link. */
  serve(link: Link, since: number, jids: readonly string[], hasLostLedger: boolean): boolean {
    const { id } = link;
    if (!this.#isLatest({ id, since })) return false;
    const { messages } = this.parts.cluster;
    const served = { link, since, held: new Map(jids.map((jid) => [jid, undefined])) };
    this.#served.set(id, served);
    messages.tell(MOVED, arrivalOf(served, hasLostLedger));
    void link.peer.closed.then(() => {
      if (this.#served.get(id) === served) this.#served.delete(id);
      messages.tell(MOVED, { id, since });
    });
    return true;
  }

  /** Returns once the job's owner has stored the result. While the job has none, that is waited for. */
  async receive(minion: string, result: ResultMessage): Promise<void> {
    const { cluster, jobs, records } = this.parts;
    const { jid } = result;
    const owner = async (): Promise<string | null | undefined> => {
      const known = jobs.owns(jid) ? cluster.self : this.#served.get(minion)?.held.get(jid);
      return known && cluster.has(known) ? known : records.ownerOf(jid, minion);
    };
    if (!(await cluster.askOwner(owner, RESULT, { minion, result }))) await jobs.receive(minion, result);
    this.#served.get(minion)?.held.delete(jid);
  }

  /** Takes over the jobs of masters that have left. Their minions may be connected already, and so will not reconcile. */
  async adopt(): Promise<void> {
    const { cluster, links, jobs } = this.parts;
    for (const dispatch of await jobs.adopt()) {
      const { minion: id, flight } = dispatch;
      const [route, since = 0] = [links.serving(id), this.#latest.get(id)];
      if (!route) continue;
      cluster.questions.ask(route.via ?? cluster.self, HOLDS, { id, since, jid: flight.jid }).then(
        (holds) => holds !== "gone" && route.peer.isOpen && dispatch.rejoined(route, holds, false),
        // That master has left too. The minion reconciles when it comes to another.
        () => {},
      );
    }
  }

  #find({ id, since }: LinkName): Served | undefined {
    const served = this.#served.get(id);
    return served?.since === since && served.link.peer.isOpen ? served : undefined;
  }

  #isLatest({ id, since }: LinkName): boolean {
    if (since <= (this.#latest.get(id) ?? 0)) return false;
    this.#latest.set(id, since);
    return true;
  }

  #moved(master: string, move: Arrival | LinkName): void {
    const { cluster, links, arrived } = this.parts;
    const { id, since } = move;
    if ("address" in move) {
      if (!cluster.has(master) || !this.#isLatest(move)) return;
      arrived(new RemoteRoute(cluster, master, { id, since }, move.address), move.jids, move.hasLostLedger);
    } else if (this.#latest.get(id) === since && links.serving(id)?.via === master) links.serving(id)?.peer.close();
  }

  #dropRoutesOfTheGone(): void {
    const { cluster, links } = this.parts;
    for (const id of links.connected) {
      const route = links.serving(id);
      if (route?.via && !cluster.has(route.via)) route.peer.close("its master has left the cluster");
    }
  }
}

function arrivalOf({ link: { id, address }, since, held }: Served, hasLostLedger: boolean): Arrival {
  return { id, since, address, jids: [...held.keys()], hasLostLedger };
}
