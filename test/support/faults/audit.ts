// What must hold after every fault. It compares what the master says, through its commands, with what minions did.
import assert from "node:assert/strict";
import { until } from "../scratch.ts";
import { DAEMONS, type FaultSite, MINIONS } from "./site.ts";
import { STEPS, TICK_SECONDS, type Work } from "./work.ts";

const LOST = /The job was cut off|\[Lost\]/;
const NOT_STARTED = /The job was not started/;
const UNFINISHED = ["waiting", "running"];

export type Ending = "done" | "lost" | "not started";

export class Audit {
  /** How each job has ended on each minion, by `JID MINION`. */
  readonly endings = new Map<string, Ending>();
  /** The status of each run that has ended. */
  readonly statuses = new Map<string, string>();
  /** Every event that the master has shown, by its sequence. */
  readonly events = new Map<number, string>();
  readonly #began = performance.now();

  constructor(
    private readonly site: FaultSite,
    private readonly work: Work,
  ) {}

  async #json(command: string) {
    return JSON.parse((await this.site.machine.run(`${command} --out=json`)).stdout);
  }

  /** No event that was shown before is gone, or has changed. Gives the tags. */
  async keepsEvents(): Promise<string[]> {
    const lines = (await this.site.machine.sh("master events --no-follow")).split("\n");
    const now = new Map<number, string>(lines.map((line) => [JSON.parse(line).sequence, line]));
    for (const [sequence, line] of this.events)
      assert.equal(now.get(sequence), line, `A stored event is lost: ${line}`);
    for (const [sequence, line] of now) this.events.set(sequence, line);
    return lines.map((line) => JSON.parse(line).tag);
  }

  /** Waits for the work so far to end, and checks it. Jobs that were checked before are skipped, unless `anew`. */
  async check(anew = false): Promise<void> {
    const { site, work } = this;
    for (const name of DAEMONS) assert(await site.isAlive(name), `${name} has ended`);
    await until("/health to give 200", async () => (await site.health()) === 200);
    for (const [id, name] of work.runs) if (anew || !this.statuses.has(id)) await this.#checkRun(id, name);
    for (const [jid, name] of work.jobs) {
      if (anew || !this.endings.has(`${jid} ${MINIONS[0]}`)) await this.#checkJob(jid, name);
    }
    for (const kind of ["runs", "reactions"]) {
      const listed = () => this.#json(`master ${kind} list -n 1000`);
      await until(
        `all ${kind} to end`,
        async () => !(await listed()).some(({ status }) => UNFINISHED.includes(status)),
      );
    }
    await until("all jobs to end", async () => !Object.keys(await this.#json("salt-run jobs.active")).length);
    const tags = await this.keepsEvents();
    for (const tag of work.events) assert(tags.includes(tag), `The event ${tag} was acknowledged, and is lost`);
    const twice = (all: string[]) => all.filter((one, index) => all.indexOf(one) !== index);
    assert.deepEqual(twice(tags.filter((tag) => tag.startsWith("app/"))), [], "Events are stored twice");
    for (const minion of MINIONS)
      assert.deepEqual(twice(await site.lines(`/tmp/started.${minion}`)), [], `Jobs started twice on ${minion}`);
  }

  async #traces(minion: string, name: string): Promise<{ started: boolean; ended: boolean }> {
    const has = async (file: string) => (await this.site.lines(`/tmp/${file}.${minion}`)).includes(name);
    return { started: await has("started"), ended: await has("ended") };
  }

  async #checkJob(jid: string, name: string): Promise<void> {
    const results = await until(`a stored result of ${name} (${jid}) from each minion`, async () => {
      const { Result = {} } = await this.#json(`salt-run jobs.list_job ${jid}`);
      return MINIONS.every((minion) => minion in Result) && Result;
    });
    for (const minion of MINIONS) {
      const said = String(results[minion].return);
      const about = `${name} (${jid}) on ${minion}, which said "${said}",`;
      const ending = LOST.test(said) ? "lost" : NOT_STARTED.test(said) ? "not started" : "done";
      const { started, ended } = await this.#traces(minion, name);
      if (ending === "done") assert(ended && said === `${minion} did ${name}`, `${about} is neither done nor lost`);
      if (ending === "not started") assert(!started, `${about} did start`);
      const before = this.endings.get(`${jid} ${minion}`) ?? ending;
      assert.equal(ending, before, `${about} was ${before} before`);
      this.endings.set(`${jid} ${minion}`, ending);
    }
  }

  async #checkRun(id: string, name: string): Promise<void> {
    const { status, steps } = await until(`${name} (${id}) to end`, async () => {
      const run = await this.#json(`master runs show ${id}`);
      return run.status !== "running" && run;
    });
    assert.equal(status, this.statuses.get(id) ?? status, `The status of ${name} has changed`);
    this.statuses.set(id, status);
    if (status !== "succeeded") {
      const told = JSON.stringify(steps);
      return assert(LOST.test(told) || NOT_STARTED.test(told), `${name} failed, and no job of it was cut off: ${told}`);
    }
    for (const minion of MINIONS) {
      for (const step of STEPS) assert((await this.#traces(minion, name + step)).ended, `${name} skipped a step`);
    }
  }

  async #turns(name: string, kind: "interval" | "cron"): Promise<number> {
    const all = name === "master" ? await this.keepsEvents() : await this.site.lines(`/tmp/ticks.${name}`);
    return all.filter((one) => one === kind || one === `tick/${kind}`).length;
  }

  /** Each schedule goes on, and has had no more turns than the time allows, but for one at each start or jump. */
  async checkSchedules(jumps: number): Promise<void> {
    const check = async (name: string): Promise<void> => {
      const before = await this.#turns(name, "interval");
      await until(`the schedule of ${name} to go on`, async () => (await this.#turns(name, "interval")) > before);
      for (const [kind, seconds] of [["interval", TICK_SECONDS] as const, ["cron", 60] as const]) {
        const turns = await this.#turns(name, kind);
        const most = (performance.now() - this.#began) / 1000 / seconds + (this.site.starts.get(name) ?? 0) + 2 * jumps;
        assert(turns <= most, `The ${kind} job of ${name} had ${turns} turns, where ${Math.floor(most)} were due`);
      }
    };
    await Promise.all(DAEMONS.map(check));
  }
}
