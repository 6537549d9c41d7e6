// Makes test/compatibility/store-N for today's format by using a real fleet: `npm run sample`.
import "../support/environment.ts";
import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import Libsql from "libsql";
import { MIGRATIONS } from "../../master/store/migrations.ts";
import { sealer } from "../../master/store/seal.ts";
import { FleetSite } from "../support/fleet-site.ts";
import { ask, DATA, FOR_EVER, KEYS } from "./sample.ts";

type Named = { name: string };

const CENTURY = 100 * 365 * 86_400;
const onWeb1 = (id: string, command: string): string =>
  `${id}:\n  salt.function:\n    - name: cmd.run\n    - tgt: web1\n    - arg: ['${command}']\n`;

const FILES = {
  "pillar/top.sls": "base: {'*': [shop]}\n",
  "pillar/shop.sls": "shop: {port: 8080, ratio: 1.0, motto: naïve}\n",
  "salt/good.sls": onWeb1("greet", "echo hello"),
  "salt/bad.sls": onWeb1("greet", "echo hello") + onWeb1("check", "exit 3"),
  "salt/waiting.sls": `${onWeb1("before", "echo before")}
wait:
  salt.wait_for_event:
    - name: sample/go
    - id_list: [go]
    - event_id: word
    - timeout: ${CENTURY}
after: test.succeed_with_changes
`,
  "salt/answer.sls": "answer:\n  local.test.echo:\n    - tgt: web1\n    - arg: [heard]\n",
  "salt/slip.sls": "{{ nosuch.thing }}\n",
};

async function until(fleet: FleetSite, command: string, pattern: RegExp): Promise<void> {
  for (let tries = 0; !pattern.test((await fleet.sh(command)).stdout); tries++) {
    if (tries > 300) throw new Error(`${command} never said ${pattern}.\n${fleet.logs()}`);
    await sleep(200);
  }
}

/** Every grain that this machine would give, with a value that says nothing of it. */
async function blankGrains(fleet: FleetSite): Promise<Record<string, string>> {
  const { local } = await fleet.masterless().json<{ local: string[] }>("salt-call grains.ls --out=json");
  return Object.fromEntries(local.filter((name) => name !== "id" && name !== "shell").map((name) => [name, "-"]));
}

async function useKeys(fleet: FleetSite): Promise<void> {
  const grains = { ...(await blankGrains(fleet)), role: "web" };
  const schedule = { beat: { function: "test.ping", hours: 24, run_on_start: true } };
  await fleet.addMinion("web1", { grains, options: { mine_functions: { "test.echo": ["mined"] }, schedule } });
  for (const [name, id] of Object.entries({ new1: "new1", bad1: "bad1", twin: "web1" })) {
    await fleet.addMinion(name, { grains, options: { id }, accept: false });
  }
  await until(fleet, "master keys list", /^(?=.*new1)(?=.*bad1)(?=.*denied)/s);
  for (const name of ["new1", "bad1", "twin"]) await fleet.stop(name);
  await fleet.ok("master keys reject -y bad1 && master keys label web1 tier=front");
  await fleet.ok("master keys token --ttl 30d --uses 5 --id 'db*' --label tier=back --master boss");
}

/** Gives the ids of the runs. */
async function useJobs(fleet: FleetSite): Promise<string[]> {
  await fleet.ok("salt web1 mine.update && salt web1 test.arg 1 2.0 name=x");
  await fleet.ok("salt-run event.send sample/good && salt-run event.send sample/slip");
  await until(fleet, "master reactions list", /^(?=.*succeeded)(?=.*failed)/s);
  const runs: string[] = [];
  for (const words of ["good", "bad", "waiting --lock shop --detach"]) {
    runs.push(/\d{20}/.exec((await fleet.sh(`master orch ${words}`)).stdout)?.[0] ?? "");
  }
  await until(fleet, `master runs show ${runs.at(-1)}`, /salt.wait_for_event/);
  await fleet.ok("salt web1 test.sleep 3600 --async");
  return runs;
}

async function questions(fleet: FleetSite, runs: readonly string[]): Promise<string[]> {
  const jobs = await fleet.json<Record<string, { Function: string }>>("salt-run jobs.list_jobs --out=json");
  const reactions = await fleet.json<{ id: string }[]>("master reactions list --out=json");
  const events = (await fleet.ok("master events --after 0 --no-follow")).trim().split("\n");
  const ofMinions = Object.keys(jobs).filter((jid) => /^test\.(arg|ping|sleep)/.test(jobs[jid]?.Function ?? ""));
  return [
    "master keys list",
    "master keys label",
    "master runs list",
    ...runs.map((id) => `master runs show ${id}`),
    ...reactions.map(({ id }) => `master reactions show ${id}`),
    ...["cache.grains web1", "cache.pillar web1", "mine.get web1 test.echo"].map((words) => `salt-run ${words}`),
    ...ofMinions.slice(-3).map((jid) => `salt-run jobs.list_job ${jid}`),
    `master events --after 0 --count ${events.length}`,
  ];
}

function checkStore(file: string, key: string): void {
  const [sqlite, { unseal }] = [new Libsql(file), sealer(Buffer.from(key, "base64"))];
  const shown = (value: unknown): unknown => (value instanceof ArrayBuffer ? unseal(Buffer.from(value)) : value);
  const flat = (value: unknown): string => {
    if (value instanceof Uint8Array) return Buffer.from(value).toString();
    if (typeof value !== "object" || !value) return inspect(value);
    return (value instanceof Map ? [...value] : Object.values(value)).map(flat).join(" ");
  };
  for (const { name } of sqlite.prepare("select name from sqlite_master where type = 'table'").all() as Named[]) {
    const rows = sqlite.prepare(`select * from "${name}"`).all() as object[];
    if (!rows.length) console.warn(`The table ${name} is empty. Unless its rows only pass, make this script fill it.`);
    const text = flat(rows.map((row) => Object.values(row).map(shown)));
    const hostname = text.split(/[^\w.+/=-]+/).find((word) => word === os.hostname());
    const own = hostname ?? [os.release(), process.cwd(), process.execPath].find((part) => text.includes(part));
    if (own) throw new Error(`The table ${name} holds '${own}', which is this machine's.`);
  }
  sqlite.close();
}

export async function main(): Promise<void> {
  const folder = `test/compatibility/store-${MIGRATIONS.length}`;
  if (fs.existsSync(folder)) throw new Error(`${folder} exists. Remove it only if its format was never released.`);
  // The site's path ends up in the journals.
  process.env.TMPDIR = "/tmp";
  const masterOptions = {
    ...FOR_EVER,
    store: "sqlite",
    reactor: [{ "sample/good": ["salt://answer.sls"] }, { "sample/slip": ["salt://slip.sls"] }],
    schedule: { tidy: { function: "test.arg", hours: 24, run_on_start: true } },
  };
  const fleet = await new FleetSite({ files: FILES, masterOptions, env: { SUDO_USER: "operator" } }).up();
  await useKeys(fleet);
  const runs = await useJobs(fleet);
  const answers: Record<string, unknown> = {};
  for (const question of await questions(fleet, runs)) answers[question] = await ask(fleet, question);
  await fleet.stop("master");

  const sqlite = new Libsql(fleet.path(`${DATA}/store.db`));
  sqlite.exec(`pragma page_size = 1024; vacuum into '${fleet.path("store.db")}'`);
  sqlite.close();
  checkStore(fleet.path("store.db"), fleet.read(`${KEYS}/store.key`));
  fs.mkdirSync(folder);
  fs.copyFileSync(fleet.path("store.db"), `${folder}/store.db`);
  fs.writeFileSync(`${folder}/store.key`, fleet.read(`${KEYS}/store.key`));
  const lines = Object.entries(answers).map((pair) => pair.map((part) => JSON.stringify(part)).join(": "));
  fs.writeFileSync(`${folder}/answers.json`, `{\n${lines.join(",\n")}\n}\n`);
  fleet.close();
  console.log(`made ${folder}`);
}
