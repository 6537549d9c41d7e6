// The one suite that every cloud provider must pass. It goes through the commands, as a user does.
import { expect, test } from "vitest";

export interface CloudSite {
  /** Writes `NAME.sls` into the file root of a running master, whose one provider has a DNS zone. */
  writeSls(name: string, text: string): unknown;
  /** Runs `master ARGS...` against it, with no input. */
  master(...args: string[]): Promise<{ status: number | null; stdout: string; stderr: string }>;
  /** Words of the provider's. The two images must differ. */
  readonly type: string;
  readonly images: readonly [string, string];
  /** Changes the rules of the firewall `suite-web` behind the master's back. */
  tamper(): unknown;
}

interface Shape {
  readonly rules?: string;
  readonly size?: number;
  readonly image?: 0 | 1;
  readonly allowReplace?: boolean;
}

const infrastructure = (site: CloudSite, { rules = "tcp:80,443", size = 10, image = 0, allowReplace }: Shape = {}) => `
record:
  cloud_dns.a_record: [name: suite-www, value: <suite-1.cloud_instance.ip>, ttl: 60]
alias:
  cloud_dns.cname_record: [name: suite-alias, value: <record.cloud_dns.fqdn>]
six:
  cloud_dns.aaaa_record: [name: suite-six, value: "2001:DB8:0::1"]
machine:
  cloud_instance.present:
    - name: suite-1
    - type: ${site.type}
    - image: ${site.images[image]}
    - network: <net.cloud_network.name>
    - tags: [web]
    - disks: [<data.cloud_disk.name>]
    - delete_disk: True
    - allow_replace: ${allowReplace ?? false}
    - require: [wall]
net:
  cloud_network.present: [name: suite-net, addresses: 10.77.0.1/16]
wall:
  cloud_firewall.present:
    - name: suite-web
    - network: <net.cloud_network.name>
    - source_filter: any
    - rules: "${rules}"
    - target_tags: web
data:
  cloud_disk.present: [name: suite-data, size: ${size}, type: ssd, image: None]
tagged:
  cloud_tags.present: [name: <machine.cloud_instance.name>, tags: {team: shop}]
`;

/** Call it inside a `describe`. Its tests build on each other. */
export function providerSuite(siteOf: () => CloudSite): void {
  const declare = (shape?: Shape) => siteOf().writeSls("suite", infrastructure(siteOf(), shape));

  async function json(...args: string[]) {
    const { stdout, stderr } = await siteOf().master(...args, "--out=json");
    if (!stdout.startsWith("{")) throw new Error(`master ${args.join(" ")}:\n${stdout}${stderr}`);
    return JSON.parse(stdout);
  }

  /** The steps that are not as declared, each with its action, and a failure with its reason. */
  async function plan(): Promise<Record<string, string>> {
    const { steps } = await json("plan", "suite");
    const busy = steps.filter(({ action }) => action !== "none");
    return Object.fromEntries(busy.map(({ id, action, comment }) => [id, action === "fail" ? comment : action]));
  }

  /** Every step must succeed. Gives the results by id. */
  async function apply(sls = "suite") {
    const { data } = await json("orch", sls);
    const results = Object.values(Object.values(data)[0]);
    expect(results.filter(({ result }) => result !== true)).toEqual([]);
    return Object.fromEntries(results.map((result) => [result.__id__, result]));
  }

  const changedIn = (results) => Object.keys(results).filter((id) => Object.keys(results[id].changes).length);

  test("plans, makes and then leaves alone a whole infrastructure", async () => {
    await declare();
    const made = Object.fromEntries("record alias six machine net wall data".split(" ").map((id) => [id, "create"]));
    expect(await plan()).toEqual({ ...made, tagged: "unknown" });
    const first = await apply();
    expect(changedIn(first)).toHaveLength(8);
    expect(first.net.outputs.addresses).toBe("10.77.0.0/16");
    expect(first.machine.outputs.private_ip).toMatch(/^10\.77\./);
    expect(first.record.changes.values).toEqual([first.machine.outputs.ip]);
    const second = await apply();
    expect(changedIn(second)).toEqual([]);
    expect(second.machine.outputs).toEqual(first.machine.outputs);
  });

  test("shows drift, and repairs it", async () => {
    await siteOf().tamper();
    expect(await plan()).toEqual({ wall: "update" });
    expect(changedIn(await apply())).toEqual(["wall"]);
  });

  test("updates in place what can be", async () => {
    await declare({ rules: "tcp:80; udp:5000-5100; icmp", size: 20 });
    expect(await plan()).toEqual({ wall: "update", data: "update" });
    await apply();
    expect(await plan()).toEqual({});
  });

  test("replaces what holds data only when it is told to", async () => {
    await declare({ size: 5 });
    expect((await plan()).data).toMatch(/holds data.*allow_replace/);
    await declare({ size: 20, image: 1 });
    expect((await plan()).machine).toMatch(/holds data.*allow_replace/);
    await declare({ size: 20, image: 1, allowReplace: true });
    expect(await plan()).toMatchObject({ machine: "replace", record: "update" });
    expect(changedIn(await apply())).toEqual(expect.arrayContaining(["machine", "tagged"]));
    expect(await plan()).toEqual({});
  });

  test("destroys only when it is answered, and keeps a disk until it is told otherwise", async () => {
    const unanswered = await siteOf().master("cloud", "destroy", "suite");
    expect(unanswered).toMatchObject({ status: 1, stdout: expect.stringContaining("6 resources to delete") });
    expect(await plan()).toEqual({});
    expect(await siteOf().master("cloud", "destroy", "suite", "--yes")).toMatchObject({ status: 0, stderr: "" });
    const left = await plan();
    expect([left.data, left.net, left.wall, left.machine, left.six]).toEqual([undefined, ...Array(4).fill("create")]);
    await siteOf().writeSls("gone", "suite-data: cloud_disk.absent\nsuite-net: cloud_network.absent\n");
    expect(changedIn(await apply("gone"))).toEqual(["suite-data"]);
    const again = await siteOf().master("cloud", "destroy", "suite", "--delete-disks");
    expect(again).toMatchObject({ status: 0, stdout: expect.stringContaining("There is nothing to delete.") });
  });
}
