// Minions that start jobs, and a minion that is the others' certificate authority.
import fs from "node:fs";
import { expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { needsProgram } from "../support/needs.ts";

const policy = (minions: string) => [
  { minions },
  { signing_private_key: "@ROOT@/out/ca.key" },
  { signing_cert: "@ROOT@/out/ca.crt" },
  { O: "Shop" },
  { basicConstraints: "critical CA:false" },
  { authorityKeyIdentifier: "keyid,issuer:always" },
  { days_valid: 90 },
];

const fleet = sharedFleet({
  minions: { ca: {}, web1: { role: "web" }, web10: {} },
  masterOptions: {
    peer: {
      ".*": ["x509.sign_remote_certificate"],
      web1: ["test.ping", "test.ar", "publish.*", { "web*": ["test.arg"] }, { ca: "test.arg" }, { ca: ["test.echo"] }],
      ca: ["match.compound"],
    },
    peer_run: { web1: ["test.arg"] },
  },
  files: {
    "pillar/top.sls": "base: {ca: [ca]}",
    "pillar/ca.sls": JSON.stringify({
      secret: "hunter2",
      x509_signing_policies: {
        named: policy("web?"),
        grained: policy("G@role:web"),
        open: policy("*"),
        trusted: policy("not T@guest"),
      },
    }),
    "salt/ca.sls": `
@ROOT@/out/ca.key:
  x509.private_key_managed: [algo: ec]
@ROOT@/out/ca.crt:
  x509.certificate_managed:
    - signing_private_key: @ROOT@/out/ca.key
    - CN: Shop CA
    - basicConstraints: critical CA:true
    - subjectKeyIdentifier: hash
`,
    "salt/leaf.sls": `
{% set stem = "@ROOT@/out/" ~ grains.id ~ "-" ~ pillar.policy %}
key:
  x509.private_key_managed:
    - name: {{ stem }}.key
    - algo: ec
    - new: True
    - prereq: [x509: certificate]
certificate:
  x509.certificate_managed:
    - name: {{ stem }}.crt
    - ca_server: ca
    - signing_policy: {{ pillar.policy }}
    - public_key: {{ stem }}.key
    - CN: {{ grains.id }}
    - basicConstraints: CA:true
    - days_remaining: {{ pillar.get("days", 30) }}
    - timeout: 90
`,
  },
});

const on = async <T = unknown>(minion: string, call: string): Promise<T> =>
  (await fleet.json<Record<string, T>>(`salt ${minion} ${call} --out=json`))[minion] as T;

const publish = (minion: string, call: string) => on(minion, `publish.publish ${call} timeout=90`);

test("a minion publishes what `peer` lists, by whole names", async () => {
  expect(await publish("web1", "'*' test.ping")).toEqual({ ca: true, web1: true, web10: true });
  expect(await publish("web1", `'*' test.arg 'arg=[1, "a=b"]'`)).toMatchObject({
    ca: { args: [1], kwargs: { a: "b" } },
  });
  expect(await on("web1", "publish.full_data ca test.echo hello timeout=90")).toEqual({ ca: { ret: "hello" } });
  expect(await publish("web10", "'*' test.ping")).toEqual({});
  expect(await publish("web1", "ca test.arg_repr")).toEqual({});
  expect(await publish("web1", "ca publish.runner test.arg")).toEqual({});
  const jobs = await fleet.json<Record<string, { Function: string; User: string }>>(
    "salt-run jobs.list_jobs --out=json",
  );
  expect(Object.values(jobs).find((job) => job.Function === "test.echo")?.User).toBe("peer:web1");
});

test("a rule for some minions holds for what the target resolves to", async () => {
  expect(await publish("web1", "'c*' test.echo hi")).toEqual({ ca: "hi" });
  expect(await publish("web1", "'ca or web10' test.echo hi tgt_type=compound")).toEqual({});
  expect(await publish("web1", "secret:hunter2 test.ping tgt_type=pillar")).toEqual({ ca: true });
  expect(await publish("web1", "'I@secret:hun*' test.ping tgt_type=compound")).toEqual({});
});

test("a minion calls the runners that `peer_run` lists, and is told why not", async () => {
  expect(await on("web1", "publish.runner test.arg 1 timeout=90")).toMatchObject({ args: [1] });
  const { stdout, stderr } = await fleet.sh("salt-call -c minions/web10 publish.runner test.arg --out=json");
  expect(JSON.parse(stdout)).toEqual({ local: {} });
  expect(stderr).toContain("'peer_run' does not let web10 run test.arg");
});

test.runIf(needsProgram("openssl"))("ca_server signs under its policy, for the policy's minions", async () => {
  type Results = Record<string, { result: boolean; changes: object; comment: string }>;
  const leaf = async (minion: string, pillar: object) =>
    Object.values(await on<Results>(minion, `state.apply leaf 'pillar=${JSON.stringify(pillar)}'`));
  const outcome = async (minion: string, pillar: object) =>
    (await leaf(minion, pillar)).map(({ result, changes, comment }) =>
      result ? Object.keys(changes).length > 0 : comment,
    );
  await fleet.ok("salt ca state.apply ca");

  expect(await outcome("web1", { policy: "named" })).toEqual([true, true]);
  expect(await outcome("web1", { policy: "named" })).toEqual([false, false]);
  const key = fleet.read("out/web1-named.key");
  expect(await outcome("web1", { policy: "named", days: 100 })).toEqual([true, true]);
  expect(fleet.read("out/web1-named.key")).not.toBe(key);
  await fleet.ok("openssl verify -CAfile out/ca.crt out/web1-named.crt");
  const text = await fleet.ok("openssl x509 -in out/web1-named.crt -noout -text -nameopt RFC2253");
  expect(text).toMatch(/Subject: CN=web1,O=Shop.*CA:FALSE/s);

  expect(await outcome("web1", { policy: "grained" })).toEqual([true, true]);
  expect(await outcome("ca", { policy: "open" })).toEqual([true, true]);
  await fleet.ok("master keys label web10 guest=yes");
  for (const name of ["named", "grained", "trusted"]) {
    expect(await outcome("web10", { policy: name })).toContainEqual(expect.stringContaining("web10 is not among"));
    expect(fs.existsSync(fleet.path(`out/web10-${name}.crt`))).toBe(false);
  }
});
