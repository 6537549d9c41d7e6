import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { type TestContext, testContext } from "../../test/support/context.ts";
import { serve } from "../../test/support/http.ts";
import { needsProgram } from "../../test/support/needs.ts";
import { needsPostgres, sharedPostgres } from "../../test/support/postgres.ts";
import { scratch } from "../../test/support/scratch.ts";
import { slackStandIn } from "../../test/support/slack.ts";
import { type Data, toDict, toValue } from "../values/value.ts";
import { prepareReturn } from "./job.ts";
import { send } from "./send.ts";

interface Job {
  value?: Data;
  retcode?: number;
  fun?: string;
  config?: string;
  kwargs?: Record<string, Data>;
}

function give(
  context: TestContext,
  names: string[],
  { value = true, retcode = 0, fun = "test.arg", ...job }: Job = {},
) {
  const call = { function: fun, args: ["a"], kwargs: toDict({ password: "hunter2" }) };
  const asked = { names, config: job.config, kwargs: toDict(job.kwargs) };
  return prepareReturn(context, call, asked)({ value: toValue(value), retcode });
}

const errors = ({ logged }: TestContext) => logged.filter((line) => line.startsWith("error"));
const linesOf = (file: string) =>
  fs
    .readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const state = (result: boolean, changes = {}) => ({ result, changes, __run_num__: 0, __sls__: "web", duration: 500 });
const RUN = {
  "a_|-calm_|-n_|-f": state(true),
  "a_|-moved_|-n_|-f": state(true, { x: 1 }),
  "a_|-broke_|-n_|-f": state(false),
};

describe("returners", () => {
  it("takes settings from ret_kwargs, then the alternative, then options or pillar", async () => {
    const out = scratch();
    const options = { "other.rawfile_json.filename": `${out}/other` };
    const context = testContext({ options, pillar: { rawfile_json: { filename: `${out}/new/usual` } } });
    await give(context, ["rawfile_json"], { value: "é\n" });
    await give(context, ["rawfile_json", "rawfile_json"], { config: "unset", retcode: 2 });
    await give(context, ["rawfile_json"], { config: "other" });
    await give(context, ["rawfile_json"], { config: "other", kwargs: { filename: `${out}/given` } });
    const fun_args = ["a", { password: "********", __kwarg__: true }];
    expect(linesOf(`${out}/new/usual`)).toMatchObject([
      { id: "node1", jid: context.job.jid, fun: "test.arg", fun_args, return: "é\n", retcode: 0, success: true },
      { retcode: 2, success: false },
    ]);
    expect([linesOf(`${out}/other`).length, linesOf(`${out}/given`).length]).toEqual([1, 1]);
    expect(fs.statSync(`${out}/given`).mode & 0o077).toBe(0);
  });

  it("refuses an unknown returner or setting by name", () => {
    expect(() => give(testContext(), ["sislog"])).toThrow("no returner 'sislog'. Did you mean 'syslog'?");
    expect(() => give(testContext(), ["webhook"], { kwargs: { ulr: "x" } })).toThrow("setting 'ulr'");
  });

  it("gives a secret answer only to a returner that the job named", async () => {
    const file = `${scratch()}/all`;
    const context = testContext({ options: { return: "rawfile_json", "rawfile_json.filename": file } });
    await give(context, [], { fun: "pillar.items", value: "s3cret" });
    await give(context, ["rawfile_json"], { fun: "pillar.items", value: "s3cret" });
    expect(linesOf(file).map((line) => line.return)).toEqual(["********", "s3cret"]);
  });

  it.runIf(needsProgram("logger"))("writes a long line to a syslog socket, and says when there is none", async () => {
    const socket = `${scratch()}/log`;
    const server = net.createServer().listen(socket);
    onTestFinished(() => void server.close());
    const received = once(server, "connection").then(([peer]) => text(peer));
    const syslog = { socket, facility: "LOG_LOCAL3", level: "LOG_ERR", tag: "fleet", options: ["LOG_PID"] };
    const context = testContext({ options: { syslog } });
    await give(context, ["syslog"], { value: "x".repeat(5000) });
    const [, json = ""] = /^<155>.* fleet\[\d+\]: (\{.*\})/.exec(await received) ?? [];
    expect(JSON.parse(json).return).toHaveLength(5000);
    await give(context, ["syslog"], { kwargs: { socket: `${socket}.none` } });
    expect(errors(context)).toEqual([expect.stringContaining("log.none")]);
  });

  it("posts to a webhook, and one returner's failure stops no other", async () => {
    const server = await serve(({ url }) => (url === "/in" ? {} : { status: 302, headers: { location: "/in" } }));
    onTestFinished(server.close);
    const context = testContext({ options: { webhook: { url: `${server.url}/in`, headers: { "X-Key": "k" } } } });
    await give(context, ["slack_webhook", "webhook"]);
    expect(server.requests).toMatchObject([{ method: "POST", headers: { "x-key": "k" } }]);
    expect(JSON.parse(server.requests[0].body)).toMatchObject({ id: "node1", return: true });
    await give(context, ["webhook"], { kwargs: { url: `${server.url}/t0ken` } });
    expect(errors(context)).toEqual([
      expect.stringContaining("option slack_webhook.webhook"),
      expect.stringContaining("302"),
    ]);
    expect(context.logged.join()).not.toContain("t0ken");
  });

  it("posts to Slack, through the Web API and a webhook", async () => {
    const slack = await slackStandIn({ limited: 1 });
    onTestFinished(slack.close);
    const options = {
      slack: { api_url: slack.apiUrl, profile: "bot", channel: "ops", changes: true },
      bot: { "slack.api_key": slack.token },
      slack_webhook: { webhook: slack.hook, show_tasks: true, failure_title: "{id} in {site}" },
    };
    const context = testContext({ options, grains: { site: "Oslo" } });
    await give(context, ["slack"], { value: RUN });
    await give(context, ["slack"], { value: "<!channel>" });
    await give(context, ["slack_webhook"], { value: RUN, retcode: 2 });
    const [run, mention, hooked] = slack.messages;
    expect(run.text.match(/calm|moved|broke|hunter2/g)).toEqual(["broke", "moved"]);
    expect(mention.text).toContain("&lt;!channel&gt;");
    expect(hooked.attachments).toMatchObject([
      { title: "node1 in Oslo", text: expect.stringContaining("Duration: 1.50 secs") },
      { title: "Unchanged: 1" },
      { title: "Changed: 1", fields: [{ value: "web.sls | moved" }] },
      { title: "Failed: 1", fields: [{ value: "web.sls | broke" }] },
    ]);
  });
});

describe.runIf(needsPostgres())("the PostgreSQL returners", () => {
  const server = sharedPostgres();

  it.each([
    ["pgjsonb", "jsonb", "pass"],
    ["postgres", "text", "passwd"],
  ] as const)("%s fills Salt's tables", async (name, type, passwordKey) => {
    const db = `db_${type}`;
    await server.query(`CREATE ROLE ${db} LOGIN SUPERUSER PASSWORD 'right'`);
    await server.query(`CREATE DATABASE ${db}`);
    await server.query(
      `CREATE TABLE salt_returns (fun varchar(50), jid varchar(255), return ${type}, id varchar(255), success varchar(10), full_ret ${type});
       CREATE TABLE salt_events (tag varchar(255), data ${type}, master_id varchar(255))`,
      db,
    );
    const settings = { host: "127.0.0.1", port: server.port, db, user: db, [passwordKey]: "right" };
    const context = testContext({ options: { [`returner.${name}`]: settings } });
    await give(context, [name], {
      value: ["'); DROP TABLE salt_returns; --", "a\0b", "\\u0000 NaN", Number.NaN, Buffer.from("b")],
    });
    const sender = { ...context, option: async (key: string) => context.config.written.get(key) ?? null };
    await send(name, [toDict({ tag: "a/b", data: { n: 1 } })], sender);
    expect(errors(context)).toEqual([]);

    await give(context, [name], { kwargs: { [passwordKey]: "wr0ng" } });
    await give(context, [name], { kwargs: { sslmode: "require" } });
    expect(errors(context)).toEqual([expect.stringContaining("authentication failed"), expect.stringContaining("SSL")]);
    expect(
      await server.query("SELECT id, success, return::jsonb, full_ret::jsonb->>'fun' AS fun FROM salt_returns", db),
    ).toEqual([
      {
        id: "node1",
        success: "true",
        fun: "test.arg",
        return: ["'); DROP TABLE salt_returns; --", "a\ufffdb", "\\u0000 NaN", "NaN", "b"],
      },
    ]);
    expect(await server.query("SELECT tag, data::jsonb, master_id FROM salt_events", db)).toEqual([
      { tag: "a/b", data: { n: 1 }, master_id: "node1" },
    ]);
  });
});
