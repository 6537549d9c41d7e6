// The work that goes on under the faults. Each piece has a name, and leaves it in a file as it starts and as it ends.
import { setTimeout as sleep } from "node:timers/promises";
import { type FaultSite, MINIONS, type Setup } from "./site.ts";

export const STEPS = ["a", "b", "c"];
export const TICK_SECONDS = 2;
const LONGEST_PAUSE_MS = 15_000;

const step = (name: string): string =>
  `${name}: {salt.function: [name: cmd.run, tgt: 'web*', arg: ['/srv/piece {{ pillar.name }}${name}']]}\n`;

export const WORK: Setup = {
  files: {
    "/srv/piece": `#!/bin/sh
echo $1 >>/tmp/started.$DAEMON
sleep 0.2
while [ -e /tmp/hold.$1 ]; do sleep 0.05; done
echo $1 >>/tmp/ended.$DAEMON
echo "$DAEMON did $1"
`,
    "/srv/salt/steps.sls": STEPS.map(step).join(""),
    "/srv/salt/react.sls": "piece: {local.cmd.run: [tgt: web1, arg: ['/srv/piece {{ data.data.name }}']]}\n",
  },
  master: {
    reactor: [{ "app/*": ["salt://react.sls"] }],
    schedule: {
      tick: { function: "event.send", args: ["tick/interval"], seconds: TICK_SECONDS },
      cron: { function: "event.send", args: ["tick/cron"], cron: "* * * * *" },
    },
  },
  minion: {
    schedule: {
      tick: { function: "cmd.run", args: ["echo interval >>/tmp/ticks.$DAEMON"], seconds: TICK_SECONDS },
      cron: { function: "cmd.run", args: ["echo cron >>/tmp/ticks.$DAEMON"], cron: "* * * * *" },
    },
  },
};

/** Jobs, runs and events that were acknowledged. One that was refused, or not answered, may or may not be stored. */
export class Work {
  /** Names, by id. */
  readonly jobs = new Map<string, string>();
  readonly runs = new Map<string, string>();
  readonly events: string[] = [];
  #count = 0;

  constructor(private readonly site: FaultSite) {}

  /** Starts a job that does not end before `release`, and gives its id. */
  async hold(name: string): Promise<string | undefined> {
    await this.site.machine.sh(`touch /tmp/hold.${name}`);
    return this.#job(name);
  }

  async release(name: string): Promise<void> {
    await this.site.machine.sh(`rm -f /tmp/hold.${name}`);
  }

  /** Keeps all three kinds going, and returns once what was asked before `stop` has been answered. */
  async keepUp(stop: AbortSignal): Promise<void> {
    const repeat = async (pauseMs: number, ask: (number: number) => Promise<unknown>): Promise<void> => {
      while (!stop.aborted) {
        const start = performance.now();
        await ask(++this.#count);
        // On a slow machine the work would pile up faster than it is done.
        const slowMs = Math.min(3 * (performance.now() - start), LONGEST_PAUSE_MS);
        await sleep(Math.max(pauseMs, slowMs), undefined, { signal: stop }).catch(() => {});
      }
    };
    await Promise.all([
      repeat(700, (number) => this.#job(`job${number}`)),
      repeat(2000, (number) => this.#run(`run${number}`)),
      ...MINIONS.map((minion) => repeat(1500, (number) => this.#event(minion, `event${number}`))),
    ]);
  }

  async #start(command: string, name: string, started: Map<string, string>): Promise<string | undefined> {
    const { status, stdout } = await this.site.machine.run(command);
    const id = status === 0 ? /\d{20}/.exec(stdout)?.[0] : undefined;
    if (id) started.set(id, name);
    return id;
  }

  #job(name: string): Promise<string | undefined> {
    return this.#start(`salt 'web*' cmd.run '/srv/piece ${name}' --async -t 300`, name, this.jobs);
  }

  #run(name: string): Promise<unknown> {
    return this.#start(`master orch steps 'pillar={name: ${name}}' --detach`, name, this.runs);
  }

  async #event(minion: string, name: string): Promise<void> {
    const send = `salt-call -c /etc/${minion} event.send app/${name} '{name: ${name}}' --out=json`;
    if ((await this.site.machine.run(send)).stdout.includes('"local": true')) this.events.push(`app/${name}`);
  }
}
