// Makes test/compatibility/store-N for today's format by using a real fleet: `npm run sample`.
import "../support/environment.ts";
import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import Libsql from "libsql";
import { isPassing } from "../../master/backup/contents.ts";
import { MIGRATIONS } from "../../master/store/migrations.ts";
import { sealer } from "../../master/store/seal.ts";
import { ApiSite } from "../support/api.ts";
import type { FleetSite } from "../support/fleet-site.ts";
import { ask, DATA, FOR_EVER, KEYS, type Request, send } from "./sample.ts";

type Named = { name: string };

const CENTURY = 100 * 365 * 86_400;
const onWeb1 = (id: string, command: string): string =>
  `${id}:\n  salt.function:\n    - name: cmd.run\n    - tgt: web1\n    - arg: ['${command}']\n`;

const FILES = {
  "pillar/top.sls": "base: {'*': [shop]}\n",
  "pillar/shop.sls": "shop: {port: 8080, ratio: 1.0, motto: naïve}\n",
  "salt/top.sls": "base: {'*': [ready]}\n",
  "salt/ready.sls": "one: test.succeed_with_changes\ntwo: test.succeed_without_changes\n",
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

/** Gives what to ask the API again. */
async function useApi(site: ApiSite): Promise<Request[]> {
  const token = (await site.ok("master api-tokens create ci --ttl never --allow '@runner'")).trim();
  const session = await site.login();
  const code = (await site.ok("master ui")).trim().split("/").at(-1);
  const { headers } = await site.fetch("/api/v1/session/link", { json: { code } });
  const linked = /session_id=(\w+)/.exec(headers.get("Set-Cookie") ?? "")?.[1] ?? "";
  await site.fetch("/login", { json: { username: "nobody", password: "a guess", eauth: "file" } });
  const deploy = { token, path: "/runs", json: { sls: "good", idempotencyKey: "build-1" } };
  const { run } = await send<{ run: { id: string } }>(site, deploy);
  await site.ok(`master runs attach ${run.id}`);
  return [deploy, { token: session, path: "/minions?grains=role" }, { token: linked, path: "/keys" }];
}

async function useJobs(fleet: FleetSite): Promise<void> {
  await fleet.ok("salt web1 state.apply && salt web1 mine.update && salt web1 test.arg 1 2.0 name=x");
  await fleet.ok("salt-run event.send sample/good && salt-run event.send sample/slip");
  await until(fleet, "master reactions list", /^(?=.*succeeded)(?=.*failed)/s);
  await fleet.sh("master orch bad");
  const waiting = /\d{20}/.exec(await fleet.ok("master orch waiting --lock shop --detach"))?.[0];
  await until(fleet, `master runs show ${waiting}`, /salt.wait_for_event/);
  await fleet.ok("salt web1 test.sleep 3600 --async");
}

async function questions(fleet: FleetSite): Promise<string[]> {
  const runs = await fleet.json<{ id: string }[]>("master runs list --out=json");
  const jobs = await fleet.json<Record<string, { Function: string }>>("salt-run jobs.list_jobs --out=json");
  const reactions = await fleet.json<{ id: string }[]>("master reactions list --out=json");
  const events = (await fleet.ok("master events --after 0 --no-follow")).trim().split("\n");
  const ofMinions = Object.keys(jobs).filter((jid) => /^test\.(arg|ping|sleep)/.test(jobs[jid]?.Function ?? ""));
  return [
    "master keys list",
    "master keys label",
    "master api-tokens list",
    "master sessions list",
    "master audit",
    "master runs list",
    ...runs.map(({ id }) => `master runs show ${id}`),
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
    if (!rows.length && !isPassing(name)) console.warn(`The table ${name} is empty. Make this script fill it.`);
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
    token_expire: CENTURY,
    reactor: [{ "sample/good": ["salt://answer.sls"] }, { "sample/slip": ["salt://slip.sls"] }],
    schedule: { tidy: { function: "test.arg", hours: 24, run_on_start: true } },
  };
  const fleet = await new ApiSite({ files: FILES, masterOptions, env: { SUDO_USER: "operator" } }).up();
  await useKeys(fleet);
  const requests = await useApi(fleet);
  await useJobs(fleet);
  const answers: Record<string, unknown> = {};
  for (const question of await questions(fleet)) answers[question] = await ask(fleet, question);
  // A later master has no minion connected.
  const lasting = (key: string, value: unknown) => (/^(connected|away|address)$/.test(key) ? undefined : value);
  const sent: string[] = [];
  for (const request of requests)
    sent.push(JSON.stringify({ ...request, answer: await send(fleet, request) }, lasting));
  await fleet.stop("master");

  const sqlite = new Libsql(fleet.path(`${DATA}/store.db`));
  // No option keeps an idempotency key for more than a week.
  sqlite.exec(`update run_keys set claimed = claimed + ${CENTURY * 1000}`);
  sqlite.exec(`pragma page_size = 1024; vacuum into '${fleet.path("store.db")}'`);
  sqlite.close();
  checkStore(fleet.path("store.db"), fleet.read(`${KEYS}/store.key`));
  fs.mkdirSync(folder);
  fs.copyFileSync(fleet.path("store.db"), `${folder}/store.db`);
  fs.writeFileSync(`${folder}/store.key`, fleet.read(`${KEYS}/store.key`));
  const lines = Object.entries(answers).map((pair) => pair.map((part) => JSON.stringify(part)).join(": "));
  fs.writeFileSync(`${folder}/answers.json`, `{\n${lines.join(",\n")}\n}\n`);
  fs.writeFileSync(`${folder}/requests.json`, `[\n${sent.join(",\n")}\n]\n`);
  fleet.close();
  console.log(`made ${folder}`);
}
