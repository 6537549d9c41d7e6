// The jobs in flight: each is stored, then sent, and every minion of it ends with one verdict.

import { messageOf, UserError } from "../../shared/errors.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import { maskCall } from "../../shared/functions/secrets.ts";
import { isLarge } from "../../shared/protocol/codec.ts";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { checkReturners, returnersIn } from "../../shared/returners/request.ts";
import type { Route } from "../gateway/links.ts";
import { whenThereIsRoom } from "../store/full-disk.ts";
import { Dispatch, type Surroundings } from "./dispatch.ts";
import { announceJob, announceReply } from "./events.ts";
import { Flight } from "./flight.ts";
import { isJid, Jids } from "./jid.ts";
import type { ActiveJob, JobRecord, JobRequest, JobSummary, Jobs, PublishedJob } from "./jobs.ts";
import { Notebook } from "./notebook.ts";
import type { JobParts } from "./parts.ts";
import { summaryOf } from "./records.ts";
import { RemoteJobs } from "./remote-jobs.ts";

const RECEIPT_WAIT_MS = 25;
const SURVEY_MINIONS = 500;
/** The time that minions get to dial again after an outage of the store. */
const RESPITE_MS = 20_000;

export class Dispatcher implements Jobs {
  /** How many of each were given since the master started. */
  readonly verdicts: Record<Reply["status"], number> = {
    succeeded: 0,
    failed: 0,
    unreachable: 0,
    "timed out": 0,
    lost: 0,
  };
  /** Until it resolves, the store may name this master as the owner of jobs that it does not have yet. */
  adopting: Promise<unknown> = Promise.resolve();
  readonly #flights = new Map<string, Flight>();
  readonly #publishing = new Map<string, Promise<PublishedJob>>();
  /** Minion, then jid, in the order of publishing. */
  readonly #open = new Map<string, Map<string, Dispatch>>();
  readonly #around: Surroundings;
  readonly #notebook: Notebook;
  readonly #remote?: RemoteJobs;
  #jids = new Jids();
  #isClosed = false;
  #receipts?: Promise<void>;
  #sendReceipts = (): void => {};

  constructor(private readonly parts: JobParts) {
    const { cluster, records, links } = parts;
    this.#around = {
      ...parts,
      isPaused: cluster && (() => cluster.lease.calmMs < RESPITE_MS),
      catchUp: cluster && (() => cluster.messages.catchUp()),
      giveUp: (dispatch, status, why) => void this.#giveUp(dispatch, status, why),
    };
    this.#notebook = new Notebook(
      parts,
      (jid) => this.#jids.claim(jid),
      () => this.#isClosed,
    );
    const cancel = (jid: string, force: boolean) => this.adopting.then(() => this.#cancelOwn(jid, force));
    this.#remote = cluster && new RemoteJobs(cluster, records, links, cancel);
  }

  /** A master that is alone also takes up the jobs that were in flight when it last stopped. */
  async load(): Promise<void> {
    const { records, cluster } = this.parts;
    this.#jids = new Jids((await records.list(1))[0]?.jid, cluster?.jids);
    if (!cluster) await this.#takeUp(await records.unfinished());
  }

  /** Takes over the jobs of masters that have left, and gives what they still wait for. */
  adopt(): Promise<Dispatch[]> {
    const adopted = this.parts.records.adopt().then((jids) => this.#takeUp(jids));
    this.adopting = adopted.catch(() => {});
    return adopted;
  }

  async #takeUp(jids: readonly string[]): Promise<Dispatch[]> {
    const flights = await Promise.all(jids.map((jid) => this.parts.records.flight(jid)));
    const dispatches = flights.flatMap((flight) => (flight ? this.#launch(flight) : []));
    for (const dispatch of dispatches) dispatch.recover();
    return dispatches;
  }

  /** The ids of the jobs that wait for a minion, and whose verdicts this master gives. */
  get own(): string[] {
    return [...this.#flights.keys()];
  }

  owns(jid: string): boolean {
    return this.#flights.has(jid);
  }

  /** Whether a job only reads, on so many minions that their receipts are not worth a packet each. */
  isSurvey(jid: string): boolean {
    const flight = this.#flights.get(jid);
    return flight !== undefined && !flight.job.durable && flight.minions.length >= SURVEY_MINIONS;
  }

  /** Leaves every open dispatch as it is stored, for the next start. */
  close(): void {
    this.#isClosed = true;
    for (const minion of this.#open.keys()) for (const dispatch of this.#dispatchesOf(minion)) this.#remove(dispatch);
  }

  newJid(): string {
    return this.#jids.next();
  }

  async publish(request: JobRequest): Promise<PublishedJob> {
    const { jid = this.newJid() } = request;
    const known = this.#flights.get(jid) ?? this.#publishing.get(jid);
    if (known) return known;
    const publishing = this.#publish(jid, request).finally(() => this.#publishing.delete(jid));
    this.#publishing.set(jid, publishing);
    return publishing;
  }

  async #publish(jid: string, request: JobRequest): Promise<PublishedJob> {
    const { records, bus, minions: directory, describe } = this.parts;
    const stored = this.#jids.claim(jid) ? undefined : await records.flight(jid);
    if (stored?.isOver) return stored;
    if (stored && this.#remote) return this.#remote.watch(stored);
    if (stored) throw new UserError(`The result of job ${jid} could not be stored. See the master's log.`);

    const { call, target, user, timeoutSeconds, patient, extra } = request;
    checkReturners(returnersIn(extra));
    const minions = request.minions ? [...new Set(request.minions)].sort() : await directory.resolve(target);
    const definition = await describe("function", call.function);
    const [shown, durable] = [maskCall(call, definition), definition?.effect !== "reads"];
    const job = { jid, call, shown, target, user, started: Date.now(), durable, timeoutSeconds, patient, extra };
    const flight = new Flight(job, minions);
    if (minions.length === 0) return flight;

    const add = (): Promise<void> => records.add(job, minions, request.first);
    const added = patient ? whenThereIsRoom(this.parts.log, `Job ${jid}`, add) : add();
    announceJob(bus.alongside(added), job, minions);
    await added;
    this.#sendReceipts();
    for (const dispatch of this.#launch(flight)) {
      if (directory.has(dispatch.minion)) dispatch.begin();
      else dispatch.revoked();
    }
    return flight;
  }

  #launch(flight: Flight): Dispatch[] {
    if (this.#isClosed) return [];
    this.#flights.set(flight.jid, flight);
    const waiting = flight.minions.filter((minion) => !flight.replies.has(minion));
    return waiting.map((minion) => {
      const dispatch = new Dispatch(flight, minion, this.#around);
      this.#open.set(minion, (this.#open.get(minion) ?? new Map()).set(flight.jid, dispatch));
      return dispatch;
    });
  }

  #dispatchesOf(minion: string): Dispatch[] {
    return [...(this.#open.get(minion)?.values() ?? [])];
  }

  #dispatchesIn({ jid, minions }: Flight): Dispatch[] {
    return minions.flatMap((minion) => this.#open.get(minion)?.get(jid) ?? []);
  }

  #remove(dispatch: Dispatch): void {
    dispatch.end();
    const open = this.#open.get(dispatch.minion);
    open?.delete(dispatch.flight.jid);
    if (open?.size === 0) this.#open.delete(dispatch.minion);
  }

  #deliver(flight: Flight, reply: Reply): void {
    this.verdicts[reply.status]++;
    flight.add(reply);
    if (flight.isOver) this.#flights.delete(flight.jid);
  }

  /** Nobody hears of this verdict before it is stored: a restarted master could still send the job. */
  async #giveUp(dispatch: Dispatch, status: Reply["status"], why: string): Promise<void> {
    const { flight, minion } = dispatch;
    const reply = { minion, jid: flight.jid, status, value: why, retcode: 1 };
    this.#remove(dispatch);
    const settle = (): Promise<void> => this.parts.records.settle(reply, flight.job.durable);
    await whenThereIsRoom(this.parts.log, `A verdict of job ${flight.jid}`, settle).catch((error) => {
      this.parts.log.error(`The verdict of job ${flight.jid} on ${minion} was not stored: ${messageOf(error)}`);
    });
    if (!this.#isClosed) this.#deliver(flight, reply);
  }

  /** Takes a minion's result, and returns once the minion may forget it. */
  async receive(minion: string, { jid, value, retcode, output, lost }: ResultMessage): Promise<void> {
    const { records, bus, log } = this.parts;
    if (this.#isClosed) throw new UserError("The master is stopping.");
    const status = lost ? "lost" : retcode === 0 ? "succeeded" : "failed";
    const reply: Reply = { minion, jid, status, value, retcode: lost ? retcode || 1 : retcode, output };
    const dispatch = this.#open.get(minion)?.get(jid);
    if (!dispatch || dispatch.stage === "unsent") {
      const job = dispatch || !isJid(jid) ? undefined : await records.settleLate(reply);
      if (job) records.noteHighstate(job, reply);
      if (job) announceReply(bus.alongside(Promise.resolve()), job, reply, { late: true });
      else log.debug(`${minion} sent a result that no job of its own waits for.`);
      return;
    }
    this.#remove(dispatch);
    const { job, minions, replies } = dispatch.flight;
    const store = (): Promise<void> => {
      const settled = records.settle(reply, job.durable);
      records.noteHighstate(job, reply);
      announceReply(bus.alongside(settled), job, reply);
      return settled;
    };
    // Other minions' results follow, or the next step of its run; and a large one should reach its asker first.
    const mayWait = replies.size + 1 < minions.length || job.patient || isLarge(value);
    const stored = mayWait ? records.unhurried(store) : store();
    // Told at once, so that the next step of a run shares this commit. Until then the minion keeps the result.
    this.#deliver(dispatch.flight, reply);
    await (job.patient ? Promise.all([stored, this.#untilNextJob()]) : stored);
  }

  /** Lets the receipts of a run's step leave together with its next job, which spares each minion a wake-up. */
  #untilNextJob(): Promise<void> {
    this.#receipts ??= new Promise((resolve) => {
      const timer = setTimeout(() => this.#sendReceipts(), RECEIPT_WAIT_MS);
      this.#sendReceipts = () => {
        clearTimeout(timer);
        this.#receipts = undefined;
        resolve();
      };
    });
    return this.#receipts;
  }

  /** Compares what a minion that has connected holds with what is open for it. */
  reconcile(link: Route, jids: readonly string[], hasLostLedger: boolean): void {
    const held = new Set(jids);
    for (const dispatch of this.#dispatchesOf(link.id)) {
      dispatch.rejoined(link, held.has(dispatch.flight.jid), hasLostLedger);
    }
  }

  /** The latest job that waits for a minion. */
  latestOf(minion: string): string | undefined {
    return this.#dispatchesOf(minion).at(-1)?.flight.jid;
  }

  left({ id, via }: Route): void {
    const hasMasterGone = via !== undefined && !this.parts.cluster?.has(via);
    for (const dispatch of this.#dispatchesOf(id)) dispatch.left(hasMasterGone);
  }

  revoked(minion: string): void {
    for (const dispatch of this.#dispatchesOf(minion)) dispatch.revoked();
  }

  async cancel(jid: string, { force = false } = {}): Promise<string[]> {
    await this.#publishing.get(jid)?.catch(() => {});
    return this.#remote && !this.owns(jid) ? this.#remote.cancel(jid, force) : this.#cancelOwn(jid, force);
  }

  async #cancelOwn(jid: string, force: boolean): Promise<string[]> {
    const flight = this.#flights.get(jid);
    if (!flight) return [];
    flight.stop = force ? "kill" : (flight.stop ?? "cancel");
    const stored = this.parts.records.stop(jid, flight.stop);
    const dispatches = this.#dispatchesIn(flight);
    for (const dispatch of dispatches) dispatch.cancel();
    await stored;
    return dispatches.map(({ minion }) => minion);
  }

  async find(jid: string): Promise<JobRecord | undefined> {
    return (await this.parts.records.find(jid))?.record;
  }

  list({ limit, jids }: Parameters<Jobs["list"]>[0] = {}): Promise<JobSummary[]> {
    return this.parts.records.list(limit, jids);
  }

  async active(): Promise<ActiveJob[]> {
    const own = [...this.#flights.values()].map((flight) => ({
      ...summaryOf(flight.job),
      running: this.#dispatchesIn(flight).flatMap(({ stage, minion }) => (stage === "started" ? [minion] : [])),
      returned: [...flight.replies.keys()].sort(),
    }));
    return [...own, ...((await this.#remote?.active(new Set(this.own))) ?? [])];
  }

  note(...args: Parameters<Jobs["note"]>): Promise<void> {
    return this.#notebook.note(...args);
  }

  record(...args: Parameters<Jobs["record"]>): Promise<Outcome> {
    return this.#notebook.record(...args);
  }
}
