import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { needsPostgres, sharedPostgres } from "../support/postgres.ts";
import { until } from "../support/scratch.ts";

const ORCHESTRATION = `
say:
  salt.function:
    - name: test.echo
    - tgt: web
    - arg: [from a step]
    - ret: rawfile_json
    - ret_config: other
`;

const fleet = sharedFleet({
  minions: ["web"],
  files: { "salt/say.sls": ORCHESTRATION },
  masterOptions: {
    event_return: "rawfile_json",
    event_return_whitelist: ["salt/job/*"],
    event_return_blacklist: ["*/new"],
    "rawfile_json.filename": "@ROOT@/events",
  },
  minionOptions: { "rawfile_json.filename": "@ROOT@/usual", "other.rawfile_json.filename": "@ROOT@/other" },
});

const linesOf = (name: string) =>
  fs.existsSync(fleet.path(name))
    ? fleet
        .read(name)
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : [];
const lineWith = (name: string, value: unknown) =>
  until(`${value} in ${name}`, () => linesOf(name).find((line) => (line.data ?? line).return === value));

it("sends the returns of jobs, steps and salt-call, and the master's events", async () => {
  await fleet.ok("salt web test.ping --return rawfile_json");
  expect(await lineWith("usual", true)).toMatchObject({ id: "web", fun: "test.ping", success: true });
  await fleet.ok(`salt web test.echo given --return rawfile_json --return_kwargs "{filename: ${fleet.path("given")}}"`);
  await lineWith("given", "given");
  await fleet.ok("salt-run state.orch say");
  await lineWith("other", "from a step");
  await fleet.ok("salt-call -c minions/web test.echo called --return rawfile_json");
  await lineWith("usual", "called");
  await lineWith("events", "from a step");
  expect(linesOf("events").filter(({ tag }) => !/^salt\/job\/\d+\/ret\/web$/.test(tag))).toEqual([]);
});

it.each(["salt web", "salt -b 1 web", "salt-call -c minions/web"])(
  "%s refuses an unknown returner before the job starts",
  async (command) => {
    const { status, stdout, stderr } = await fleet.sh(`${command} cmd.run 'touch ${fleet.path("ran")}' --return mongo`);
    expect([status === 0, fs.existsSync(fleet.path("ran"))]).toEqual([false, false]);
    expect(stdout + stderr).toContain("no returner 'mongo'");
  },
);

it("logs a returner that fails, and keeps the result", async () => {
  expect(await fleet.json("salt web test.echo fine --return webhook --out json")).toEqual({ web: "fine" });
  await until("the log line", () => fleet.logs().includes("The returner webhook did not take"));
});

describe.runIf(needsPostgres())("with PostgreSQL", () => {
  const server = sharedPostgres();

  it("stores a return from the bundled minion", async () => {
    await server.query(
      "CREATE TABLE salt_returns (fun text, jid text, return jsonb, id text, success text, full_ret jsonb)",
    );
    const settings = JSON.stringify({ host: server.folder, port: server.port, user: "postgres", db: "postgres" });
    await fleet.ok(`salt web test.echo stored --return pgjsonb --return_kwargs '${settings}'`);
    const row = await until("the row", async () => (await server.query("SELECT id, return FROM salt_returns"))[0]);
    expect(row).toEqual({ id: "web", return: "stored" });
  });
});
