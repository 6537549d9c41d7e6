import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { EVERYTHING } from "../support/api.ts";
import { needsProgram } from "../support/needs.ts";
import { claimPort } from "../support/ports.ts";
import { sharedShop } from "../support/shop.ts";
import { V1Client } from "../support/v1.ts";

const port = await claimPort();

describe.runIf(needsProgram("haproxy"))("a rollout that is followed over HTTP", () => {
  const { fleet } = sharedShop(2, {
    rest_cherrypy: { host: "127.0.0.1", port },
    external_auth: { file: { "^filename": "@ROOT@/users.txt", ops: EVERYTHING } },
  });
  const url = () => `http://127.0.0.1:${port}`;
  const ops = new V1Client(url, signIn);
  let token: string | undefined;

  async function signIn(): Promise<string> {
    if (token) return token;
    fleet.write("users.txt", "ops:ops-pass-word\n");
    const body = { username: "ops", password: "ops-pass-word", kind: "file" };
    token = /=(\w+)/.exec((await new V1Client(url).send("signIn", { body })).headers.get("Set-Cookie"))[1];
    return token;
  }

  const story = ({ status, phases }) => [status, ...phases.map(({ phase, failed }) => (failed ? `${phase}!` : phase))];

  test("shows each node in its phase, and keeps their times across a crash of the master", async () => {
    const check = { function: "cmd.run", arg: ["until test -e @ROOT@/out/go; do sleep 0.05; done"] };
    const args = { tgt: "web*", balancer: { tgt: "lb", backend: "shop" }, sls: "app", pillar: { version: "2" }, check };
    fleet.configure("salt/trial.sls", {
      roll: { "salt.rollout": Object.entries(args).map(([key, value]) => ({ [key]: value })) },
    });
    const { id } = (await ops.ask("startRun", { body: { sls: "trial" } })).run;
    let early = [];
    for await (const { steps } of ops.follow("followRun", { id })) {
      early = steps[0]?.nodes ?? [];
      if (early[0]?.phases.length === 3) break;
    }
    expect(early.map(story)).toEqual([["running", "drain", "apply", "check"], ["waiting"]]);
    await fleet.kill("master");
    await fleet.start("master");
    fleet.write("out/go", "");
    const [{ nodes }] = (await ops.ended(id)).steps;
    expect(nodes.map(story)).toEqual(Array(2).fill(["upgraded", "drain", "apply", "check", "restore"]));
    expect(nodes[0].phases.slice(0, 3)).toMatchObject(early[0].phases);
    const times = nodes.flatMap(({ phases }) => phases.flatMap(({ started, ended }) => [started, ended]));
    expect(times).toEqual(times.toSorted());
  });

  test.runIf(needsProgram("curl") && needsProgram("jq"))("is started once by the script in the docs", async () => {
    const page = fs.readFileSync("docs/runs-api.md", "utf8");
    const made = await fleet.ok(`${/master api-tokens create .*/.exec(page)[0]} --out=json`);
    fleet.write("ci.sh", /```sh\n(.*?)```/s.exec(page)[1]);
    const build = `TOKEN=${JSON.parse(made).token} URL=${url()} BUILD=7 no_proxy=127.0.0.1 sh ci.sh`;
    expect(await fleet.ok(`${build} && ${build}`)).toMatch(/^(upgrade the shop: changed\n.*true\n){2}$/s);
    expect((await ops.all("listRuns", {})).filter(({ title }) => title === "upgrade")).toHaveLength(1);
  });

  test("gives the cause of a bad canary", async () => {
    const { run, steps } = await ops.run({ sls: "upgrade", pillar: { version: "3-broken", patience: 1 } });
    const [{ key, nodes }] = steps;
    expect(nodes.map(story)).toEqual([
      ["rolled back", "drain", "apply", "check!", "rollback", "check", "restore"],
      ["untouched"],
    ]);
    expect(nodes[0].cause).toContain("The status is 500");
    const { results } = await ops.ask("getStep", { id: run.id, query: { key, minion: "web0" } });
    expect(results.map(({ phase, status }) => `${phase}: ${status}`)).toEqual([
      ...["check: failed", "dry run: succeeded", "apply: succeeded"],
      ...["rollback: succeeded", "check: succeeded"],
    ]);
    expect(results[2].states.some(({ diff }) => diff?.includes("+3-broken"))).toBe(true);
  });
});
