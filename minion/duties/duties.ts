// What the daemon does unasked: its schedule, the mine's updates, and beacons. With none, nothing more is loaded.
import fs from "node:fs";
import { messageOf, UserError } from "../../shared/errors.ts";
import { unpacked } from "../../shared/protocol/codec.ts";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { WorkerPool } from "../../shared/protocol/worker-pool.ts";
import type { JobStatus } from "../../shared/schedule/timed-job.ts";
import { type Dict, isDict, truthy, type Value } from "../../shared/values/value.ts";
import { jobOptions, linkOptions } from "../minion.options.ts";
import type { Beacons } from "./beacons.ts";
import { dutyOptions } from "./duties.options.ts";
import { noteFile, SUBJECTS, type Subject, savedFile, unsavedFile } from "./files.ts";
import type { DutyHost } from "./host.ts";
import type { MinionSchedule } from "./schedule.ts";

/** The jobs that have had their `run_on_start`. It outlasts a reload of the configuration, which is no new start. */
const begun = new Set<string>();

export class Duties {
  #pool?: WorkerPool;
  #schedule?: Promise<MinionSchedule>;
  #beacons?: Beacons;
  #localPillar?: Dict;
  #reviewing: Promise<void> = Promise.resolve();
  #isClosed = false;

  constructor(private readonly host: DutyHost) {}

  start(isReload: boolean): void {
    if (!isReload) {
      begun.clear();
      for (const subject of SUBJECTS) fs.rmSync(unsavedFile(this.host.config, subject), { force: true });
    }
    void this.review(true);
  }

  /** Takes in what has changed. With `anew`, a pillar that is this machine's own is compiled again. It never fails. */
  review(anew = false): Promise<void> {
    const complain = (error: unknown): void => this.#complain(error);
    this.#reviewing = this.#reviewing.then(async () => {
      if (anew && this.#isLocal) await this.#compilePillar().catch(complain);
      await this.#reviewSchedule().catch(complain);
      await this.#reviewBeacons().catch(complain);
    });
    return this.#reviewing;
  }

  /** With `run`, the job is started first. */
  async scheduled(name: string, run: boolean): Promise<JobStatus> {
    await this.#reviewing;
    if (!this.#pillarFor("scheduler_before_connect"))
      throw new UserError("The schedule has not started: the minion has not reached its master yet.");
    const { scheduler } = await this.#loadSchedule();
    if (run && !(await scheduler.runNow(name)))
      throw new UserError(`The scheduled job '${name}' was not started: its maxrunning are still running.`);
    return scheduler.status(name);
  }

  /** False unless it is a scheduled job's result, which no dispatch of the master's waits for. */
  async report(result: ResultMessage): Promise<boolean> {
    if (!fs.existsSync(noteFile(this.host.config, result.jid))) return false;
    await (await this.#loadSchedule()).report({ ...result, value: unpacked(result.value) });
    return true;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#beacons?.close();
    this.#pool?.close();
    (await this.#schedule)?.close();
  }

  get #isLocal(): boolean {
    return linkOptions.read(this.host.config).file_client === "local";
  }

  #complain(error: unknown): void {
    if (!this.#isClosed) this.host.log.error(`In the schedule or the beacons: ${messageOf(error)}`);
  }

  /** Apart from those of jobs, so that beacons do not count towards `process_count_max`. */
  #workers(): WorkerPool {
    const { config } = this.host;
    const settings = {
      memoryMiB: jobOptions.read(config).worker_memory,
      start: { config: { ...config, groups: undefined } },
    };
    this.#pool ??= new WorkerPool({ ...settings, size: Number.POSITIVE_INFINITY, idleMs: 0 });
    return this.#pool;
  }

  async #compilePillar(): Promise<void> {
    const { dispatch, inForce } = this.host;
    this.#localPillar = (await this.#workers().run("pillar", { grains: inForce().grains }, { dispatch })) as Dict;
  }

  /** Undefined while the master's is waited for: it may hold a blackout. */
  #pillarFor(option: "scheduler_before_connect" | "beacons_before_connect"): Dict | undefined {
    const { config, inForce, tell } = this.host;
    const waits = tell && !this.#isLocal && !dutyOptions.read(config)[option];
    return (this.#isLocal ? this.#localPillar : inForce().pillar) ?? (waits ? undefined : new Map());
  }

  #hasAny(subject: Subject, pillar: Dict): boolean {
    const { config } = this.host;
    if (truthy(config.written.get(subject)) || truthy(pillar.get(subject))) return true;
    return fs.existsSync(savedFile(config, subject)) || fs.existsSync(unsavedFile(config, subject));
  }

  async #entries(subject: Subject, pillar: Dict): Promise<Dict> {
    const { Table } = await import("./table.ts");
    return new Table(this.host.config, subject, pillar, (error) => this.#complain(error)).all;
  }

  #loadSchedule(): Promise<MinionSchedule> {
    this.#schedule ??= import("./schedule.ts").then((loaded) => new loaded.MinionSchedule(this.host, begun));
    return this.#schedule;
  }

  async #reviewSchedule(): Promise<void> {
    const pillar = this.#pillarFor("scheduler_before_connect");
    if (!pillar) return;
    const layers = [this.host.config.written, pillar.get("master"), pillar].filter(isDict);
    const mine: Value[] = layers.map((layer) => layer.get("mine_functions") ?? null).filter(truthy);
    if (!this.#schedule && !mine.length && !this.#hasAny("schedule", pillar)) return;
    const [schedule, entries] = [await this.#loadSchedule(), await this.#entries("schedule", pillar)];
    if (!this.#isClosed) await schedule.set(entries, pillar, mine);
  }

  async #reviewBeacons(): Promise<void> {
    const pillar = this.#pillarFor("beacons_before_connect");
    if (!pillar || (!this.#beacons && !this.#hasAny("beacons", pillar))) return;
    const [{ Beacons }, entries] = [await import("./beacons.ts"), await this.#entries("beacons", pillar)];
    if (this.#isClosed) return;
    this.#beacons ??= new Beacons(this.host, this.#workers());
    this.#beacons.set(entries);
  }
}
