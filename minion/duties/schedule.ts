// The daemon's end of its schedule: turns become jobs like the master's, and their results go to its job cache.
import fs from "node:fs";
import path from "node:path";
import { ownFolder } from "../../shared/config/config.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { maskCall } from "../../shared/functions/secrets.ts";
import { replaceFile } from "../../shared/host/atomic.ts";
import { decode, encode } from "../../shared/protocol/codec.ts";
import type { ResultMessage } from "../../shared/protocol/messages.ts";
import { type Entry, whensOf } from "../../shared/schedule/entry.ts";
import { scheduleOptions } from "../../shared/schedule/schedule.options.ts";
import { Scheduler } from "../../shared/schedule/scheduler.ts";
import type { Claim, ScheduleHost } from "../../shared/schedule/timed-job.ts";
import { scheduleUser } from "../../shared/schedule/words.ts";
import { type Dict, equal, toDict, type Value } from "../../shared/values/value.ts";
import { builtInsOf } from "../context.ts";
import { attempt, namesIn } from "../grains/system.ts";
import { localJid } from "../job.ts";
import { mineOptions } from "../modules/mine/mine.options.ts";
import { jidFileName, listRunning } from "../running.ts";
import { noteFile, notesFolder } from "./files.ts";
import type { DutyHost } from "./host.ts";

interface Note {
  readonly schedule: string;
  readonly call: Call;
  readonly started: number;
  readonly metadata?: Dict;
  readonly returns: boolean | "nocache";
}

const MINE_JOB = "__mine_interval";
/** How many results wait for a master that is away. */
const MOST_WAITING = 1000;

const readEncoded = <T>(file: string): T | undefined => attempt(() => decode(fs.readFileSync(file)) as T);

export class MinionSchedule {
  readonly scheduler: Scheduler;
  /** Apart, so that disabling the schedule leaves the mine alone. */
  readonly #forMine: Scheduler;
  /** The jobs that this daemon has started and that have not ended, with their names. */
  readonly #started = new Map<string, string>();
  #waiting = 0;
  #mine: Value[] = [];

  constructor(
    private readonly host: DutyHost,
    begun: Set<string>,
  ) {
    const folder = notesFolder(host.config);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const open = new Set(host.jobs().account.jobs.map(jidFileName));
    for (const name of namesIn(folder)) if (!open.has(name)) fs.rmSync(path.join(folder, name), { force: true });
    const served: ScheduleHost = {
      log: host.log,
      claim: (name, claim) => claim.isSteady || this.#claim(name, claim),
      running: (name) => this.#running(name),
      start: (entry, call) => this.#start(entry, call),
    };
    [this.scheduler, this.#forMine] = [new Scheduler(served, begun), new Scheduler(served)];
  }

  /** `mine` is each source's `mine_functions`. */
  async set(entries: Dict, pillar: Dict, mine: Value[]): Promise<void> {
    this.scheduler.set(entries, whensOf(this.host.inForce().grains, pillar));
    const { mine_enabled, mine_interval } = mineOptions.read(this.host.config);
    if (!mine_enabled || equal(mine, this.#mine)) return;
    this.#mine = mine;
    const update = { function: "mine.update", minutes: mine_interval || undefined, return_job: false, maxrunning: 2 };
    this.#forMine.set(toDict(mine.length ? { [MINE_JOB]: update } : {}));
    if (mine.length) await this.#forMine.runNow(MINE_JOB);
  }

  close(): void {
    this.scheduler.close();
    this.#forMine.close();
  }

  /** Returns once the master has the result, if it is to have it. */
  async report({ jid, value, retcode, output, lost }: ResultMessage): Promise<void> {
    const { config, log, tell } = this.host;
    const note = readEncoded<Note>(noteFile(config, jid));
    this.#started.delete(jid);
    // What a function itself gives may be a secret.
    const why = typeof value === "string" && /^(ERROR|The (mine )?function)/.test(value) ? ` ${value}` : "";
    if (note && retcode) log.warning(`The scheduled job '${note.schedule}' failed.${why}`);
    if (note?.returns && tell && this.#waiting >= MOST_WAITING) {
      log.warning(`A result of '${note.schedule}' is dropped: ${MOST_WAITING} are already waiting for the master.`);
    } else if (note?.returns && tell) {
      const { call, returns, ...about } = note;
      const { args, kwargs } = maskCall(call, await builtInsOf(config).functions.find(call.function));
      const job = { ...about, jid, fun: call.function, args, kwargs, cache: returns === true };
      this.#waiting++;
      await tell("schedule.report", { ...job, value, retcode, output, lost }, true).finally(() => this.#waiting--);
    }
    fs.rmSync(noteFile(config, jid), { force: true });
  }

  /** On the disk before the job starts. */
  #claim(name: string, { time, from, to }: Claim): boolean {
    const file = path.join(ownFolder(this.host.config, "data"), "schedule-turns");
    const turns = readEncoded<Map<string, number>>(file) ?? new Map<string, number>();
    const last = turns.get(name);
    if (last !== undefined && last > from && last <= to) return false;
    replaceFile(file, encode(turns.set(name, time)), { mode: 0o600, sync: true });
    return true;
  }

  /** Those of an earlier daemon count too. */
  #running(name: string): number {
    const own = [...this.#started].flatMap(([jid, one]) => (one === name ? [jid] : []));
    const listed = listRunning(this.host.config).filter(({ shown }) => shown.get("schedule") === name);
    return new Set([...own, ...listed.map(({ jid }) => jid)]).size;
  }

  #start({ name, options, returners }: Entry, call: Call): void {
    const { config } = this.host;
    const { metadata, return_job: returns } = options;
    let jid = localJid();
    while (fs.existsSync(noteFile(config, jid))) jid = localJid();
    const note: Note = { schedule: name, call, started: Date.now(), metadata, returns };
    fs.writeFileSync(noteFile(config, jid), encode(note), { mode: 0o600 });
    const standing = name === MINE_JOB ? [] : scheduleOptions.read(config).schedule_returner;
    const ret = [...returners.names, ...standing].join(",");
    const extra = toDict({ schedule: name, metadata, ret, ret_config: returners.config, ret_kwargs: returners.kwargs });
    this.#started.set(jid, name);
    void this.host.jobs().start({ jid, call, user: scheduleUser(name), startBy: 0, extra }, false);
  }
}
