// The checks of one principal, each with its entry in the audit log.
import { functions } from "../../minion/entry.ts";
import type { Signature } from "../../shared/functions/bind.ts";
import type { Call, Target } from "../../shared/functions/fleet.ts";
import { maskCall } from "../../shared/functions/secrets.ts";
import { orchestrations } from "../../shared/steps/orchestrations.ts";
import { repr, str } from "../../shared/values/repr.ts";
import type { JobRequest, PublishedJob } from "../jobs/jobs.ts";
import type { Master } from "../services.ts";
import type { AuditLog, Deed } from "./audit.ts";
import { givenIn } from "./given.ts";
import { JobCheck } from "./job-check.ts";
import type { Permissions } from "./permissions.ts";
import type { Side } from "./principal.ts";
import { NotAllowed, RunsNotAllowed } from "./refusals.ts";
import { Scope } from "./scope.ts";
import { hashOf } from "./secrets.ts";
import { canBeScoped } from "./view.ts";

export interface Actor {
  readonly name: string;
  readonly eauth: string;
  readonly address: string;
  readonly permissions: Permissions;
}

type Act = Omit<Deed, "user" | "address" | "allowed">;
type Job = Omit<JobRequest, "user">;

/** What `manage.up` and its like send. Any other job of a runner's needs the user's own permission. */
const PROBES = new Set(["test.ping", "sys.doc"]);

function describeCall(call: Call, signature: Signature | undefined): string {
  const { args, kwargs } = maskCall(call, signature);
  const named = [...kwargs].map(([name, value]) => `${str(name)}=${repr(value)}`);
  return [call.function, ...args.map((value) => repr(value)), ...named].join(" ");
}

async function jobAct(calls: readonly Call[], { expression, type }: Target): Promise<Act> {
  const described = calls.map(async (call) => describeCall(call, await functions.find(call.function)));
  const target = type === "glob" ? str(expression) : `${type} ${str(expression)}`;
  return { action: "job", what: (await Promise.all(described)).join("; "), target };
}

export class Guard {
  readonly scope: Scope;
  readonly jobCheck: JobCheck;
  readonly #rights: string;

  constructor(
    readonly master: Master,
    private readonly audit: AuditLog,
    readonly actor: Actor,
  ) {
    this.scope = new Scope(master, actor.permissions, `user/${actor.name}`);
    this.jobCheck = new JobCheck(master, this.scope);
    this.#rights = hashOf(repr([actor.eauth, actor.name, [...actor.permissions.written]]));
  }

  readonly owned = (jids: readonly string[]): Promise<Set<string>> => this.audit.startedUnder(this.#rights, jids);

  /** Await it before acting: what cannot be recorded is not done. */
  record(act: Act): Promise<void> {
    return this.audit.add({ ...act, user: this.actor.name, address: this.actor.address, allowed: true }, this.#rights);
  }

  /** Records a refusal, and passes it on. */
  async checked<T>({ action, what, target }: Act, check: () => T | Promise<T>): Promise<T> {
    try {
      return await check();
    } catch (error) {
      const { name: user, address } = this.actor;
      if (error instanceof NotAllowed)
        await this.audit.add({ action, what, target, user, address, allowed: false, why: error.message });
      throw error;
    }
  }

  may(side: Side, name: string): boolean {
    return this.actor.permissions.mayCall(side, name, "some") && (!this.scope.limited || canBeScoped(side, name));
  }

  get readsOthersJobs(): boolean {
    return this.actor.permissions.mayCall("runner", "jobs.list_job", "all");
  }

  /** Checks a call of a runner or wheel function, and gives it as the audit log shows it. */
  async checkCall(side: Side, call: Call, action: string = side): Promise<Act> {
    const name = call.function;
    // Finding a custom runner loads it, which a stranger to it must not cause.
    const catalogue = side === "runner" ? this.master.runners : this.master.wheels;
    const signature = this.may(side, name) ? await catalogue.find(name) : catalogue.peek(name);
    const act = { action, what: describeCall(call, signature) };
    await this.checked(act, () => {
      if (this.scope.limited && side === "runner" && orchestrations.has(name)) throw new RunsNotAllowed();
      if (!this.actor.permissions.mayCall(side, name, givenIn(call, signature))) {
        throw new NotAllowed(`You may not call the ${catalogue.noun} ${name}, or not with these arguments.`);
      }
      if (!this.may(side, name)) {
        throw new NotAllowed(`The ${catalogue.noun} ${name} can reach any minion, and you are limited to some.`);
      }
    });
    return act;
  }

  /** A job's id, once it is certain that no job has it: running it again would hand over that job's replies. */
  async freshJid(wanted?: string): Promise<string> {
    if (wanted !== undefined && (await this.master.jobs.find(wanted))) throw new NotAllowed("That job id is taken.");
    return wanted ?? this.master.jobs.newJid();
  }

  async checkJob(calls: readonly Call[], target: Target): Promise<string[]> {
    return this.checked(await jobAct(calls, target), () => this.jobCheck.minionsFor(calls, target));
  }

  publish(job: Job): Promise<PublishedJob> {
    return this.#send(job, async () => {
      if (!job.minions) return this.jobCheck.minionsFor([job.call], job.target);
      await this.jobCheck.requireOn([job.call], job.minions);
      return job.minions;
    });
  }

  /** For a limited user's runner, whose target passes over hidden minions. */
  publishWithin(job: Job): Promise<PublishedJob> {
    return this.#send(job, async () => {
      const minions = job.minions
        ? await this.scope.seen(job.minions, (id) => id)
        : await this.scope.resolve(job.target);
      if (!PROBES.has(job.call.function)) await this.jobCheck.requireOn([job.call], minions);
      return minions;
    });
  }

  async #send(job: Job, choose: () => Promise<readonly string[]>): Promise<PublishedJob> {
    const act = await jobAct([job.call], job.target);
    const minions = await this.checked(act, choose);
    const jid = await this.freshJid(job.jid);
    await this.record({ ...act, minions, jid });
    return this.master.jobs.publish({ ...job, minions, jid, user: this.actor.name });
  }
}
