// The Google and AWS providers, through the built commands, against servers on loopback.
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { startAws } from "../support/cloud/aws.ts";
import { startGoogle } from "../support/cloud/google.ts";
import { hasTool, SEALED } from "../support/cloud/tools.ts";
import { type FleetSite, sharedFleet } from "../support/fleet.ts";
import { type CloudSite, providerSuite } from "../support/provider-suite.ts";
import { until } from "../support/scratch.ts";

const [hasMoto, hasSchemas] = [hasTool("moto"), hasTool("google-schemas")];
const QUICK = { dns_zone: "example.test", rate_limit: 1000, retry_seconds: 0.005, minion: { master: "127.0.0.1" } };

let aws: Awaited<ReturnType<typeof startAws>>;
let google: Awaited<ReturnType<typeof startGoogle>>;

beforeAll(async () => {
  [aws, google] = await Promise.all([hasMoto && startAws(), hasSchemas && startGoogle()]);
});
afterAll(() => {
  for (const server of [aws, google]) if (server) server.close();
});
afterEach(() => expect(google?.seen?.faults ?? []).toEqual([]));

/** A master with one provider, whose SDKs find their credentials in the environment. */
function masterWith(settings: () => object): FleetSite {
  beforeAll(() => {
    fleet.write("google.json", google?.credentials ?? "");
    Object.assign(fleet.env, aws?.env, { GOOGLE_APPLICATION_CREDENTIALS: fleet.path("google.json") });
    fleet.configure("etc/cloud.providers", { account: { ...QUICK, ...settings() } });
  });
  const fleet = sharedFleet({ env: SEALED, masterOptions: { minion_binary: "/nowhere" } });
  return fleet;
}

const siteOf = (fleet: FleetSite, own: Pick<CloudSite, "type" | "images" | "tamper">) => (): CloudSite => ({
  ...own,
  writeSls: (name, text) => fleet.write(`salt/${name}.sls`, text),
  master: (...args) => fleet.sh(`master ${args.join(" ")}`),
});

async function orch(fleet: FleetSite, sls: string) {
  const { data } = await fleet.json(`master orch ${sls} --out=json`);
  return Object.fromEntries(Object.values(Object.values(data)[0]).map((result) => [result.__id__, result]));
}

/** The ids of what changed in a run in which nothing failed. */
async function changed(fleet: FleetSite, sls: string): Promise<string[]> {
  const results = Object.values(await orch(fleet, sls));
  expect(results.filter(({ result }) => result !== true)).toEqual([]);
  return results.filter(({ changes }) => Object.keys(changes).length).map((result) => result.__id__);
}

async function killAmong(fleet: FleetSite, count: number, shape: string, made: () => number): Promise<void> {
  const names = Array.from({ length: count }, (_, index) => `many-${index}`);
  const many = `many: {cloud_instance.present: [${shape}, network: wide, delete_disk: True, names: [${names}]]}`;
  fleet.write("salt/many.sls", `wide: {cloud_network.present: [addresses: 10.8.0.0/16]}\n${many}`);
  const before = made();
  const [run] = /\d{20}/.exec(await fleet.ok("master orch many --detach")) ?? [];
  await until("some instances", () => made() >= before + 3);
  await fleet.kill("master");
  await fleet.start("master");
  await fleet.ok(`master runs attach ${run}`);
}

async function changeInPlace(fleet: FleetSite, types: readonly string[]): Promise<void> {
  const declare = (shape: string): void =>
    fleet.write(
      "salt/one.sls",
      `lan: {cloud_network.present: [addresses: 10.6.0.0/24]}
extra: cloud_disk.present
inner: {cloud_firewall.present: [network: lan, source_tags: app, rules: "tcp:5432; esp", target_tags: db]}
one: {cloud_instance.present: [network: lan, image: ubuntu-1404, ${shape}]}`,
    );
  declare(`type: ${types[0]}, tags: [app]`);
  await changed(fleet, "one");
  declare(`type: ${types[1]}, tags: [db], disks: [extra], disk_size: 30, delete_disk: True`);
  expect(await changed(fleet, "one")).toEqual(["one"]);
  expect(await changed(fleet, "one")).toEqual([]);
}

const SHOP = `
shop-net:
  gce_network.present: [name: shop, addresses: 10.0.0.1/8, gateway: 10.0.0.1]
shop-wall:
  gce_firewall.present: [network: shop, source_filter: ip, source_range: 192.0.2.7/32, rules: "udp:0-65535; icmp"]
shop-data:
  gce_disk.present: [type: ssd, image: None, delete_with_instance: False]
shop-machine:
  gce_instance.present:
    [name: shop-1, type: n1-standard-1, delete_disk: True, disk_image: ubuntu-1404, network: shop, tags: [web]]
shop-record:
  aws_route53.present: [name: shop-1, zone: example.test, type: A, value: <shop-1.gce_instance.ip>]
`;

describe.runIf(hasSchemas)("Google", () => {
  const place = { driver: "gce", project: "test-project", zone: "europe-west1-b" };
  const fleet = masterWith(() => ({ ...place, endpoint: google.url, dns_endpoint: google.url }));
  const named = (kind: string, start: string) => google.project.all(kind).filter(({ name }) => name.startsWith(start));
  const open = (name: string): number => named("firewalls", name)[0].allowed.push({ IPProtocol: "tcp", ports: ["22"] });

  providerSuite(siteOf(fleet, { type: "e2-small", images: ["ubuntu-1404", "debian-12"], tamper: () => open("suite") }));

  test.runIf(hasMoto)("a machine's address goes into a record at Route 53, which needs no provider", async () => {
    fleet.write("salt/shop.sls", SHOP);
    expect(await fleet.sh("master plan shop")).toMatchObject({ stdout: expect.stringContaining("5 to create") });
    expect(await changed(fleet, "shop")).toHaveLength(5);
    expect(await aws.records("shop-1")).toContain(
      named("instances", "shop")[0].networkInterfaces[0].accessConfigs[0].natIP,
    );
    expect(await changed(fleet, "shop")).toEqual([]);
    open("shop");
    expect(await changed(fleet, "shop")).toEqual(["shop-wall"]);
    expect(named("firewalls", "shop")[0].allowed.map((one) => one.IPProtocol)).toEqual(["icmp", "udp"]);
    await fleet.ok("master cloud destroy shop --yes");
    expect([...google.project.things.values()].map(({ name }) => name)).toEqual(["shop-data"]);
    expect(await aws.records("shop-1")).toEqual([]);
  });

  test("changes an instance in place", () => changeInPlace(fleet, ["e2-small", "e2-medium"]));

  test("an operation that ends with an error fails its state", async () => {
    google.overQuota.add("huge");
    fleet.write("salt/huge.sls", "huge: cloud_disk.present");
    expect((await orch(fleet, "huge")).huge).toMatchObject({
      result: false,
      comment: expect.stringContaining("QUOTA"),
    });
  });

  test("50 instances, with throttling, lost answers and a killed master, are exactly 50", async () => {
    await killAmong(fleet, 50, "image: debian-12", () => named("instances", "many").length);
    expect([named("instances", "many").length, named("disks", "many").length]).toEqual([50, 50]);
    expect(JSON.stringify(await fleet.json("salt-cloud -Q --out=json")).match(/"many-\d+":/g)).toHaveLength(50);
    expect(Math.min(google.seen.throttled, google.seen.failed, google.seen.lost)).toBeGreaterThan(0);
  });
});

describe.runIf(hasMoto)("AWS", () => {
  const fleet = masterWith(() => ({ driver: "ec2", region: "eu-west-1" }));
  const instances = async (name: string) => {
    const { Reservations } = await aws.ec2.describeInstances({ Filters: [{ Name: "tag:Name", Values: [name] }] });
    return Reservations.flatMap((one) => one.Instances);
  };
  async function tamper(): Promise<void> {
    const { SecurityGroups } = await aws.ec2.describeSecurityGroups({
      Filters: [{ Name: "group-name", Values: ["suite-web"] }],
    });
    const IpPermissions = [{ IpProtocol: "tcp", FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: "192.0.2.0/24" }] }];
    await aws.ec2.authorizeSecurityGroupIngress({ GroupId: SecurityGroups[0].GroupId, IpPermissions });
  }

  providerSuite(siteOf(fleet, { type: "t3.small", images: ["ubuntu-1404", "ubuntu-1604"], tamper }));

  test("changes an instance in place, and its security groups follow its tags", async () => {
    await changeInPlace(fleet, ["t3.small", "t3.medium"]);
    const [{ SecurityGroups }] = await instances("one");
    expect(SecurityGroups.map((group) => group.GroupName).sort()).toEqual(["inner", "saltern-instances"]);
  });

  test("instances under throttling and a killed master are each made once", async () => {
    // moto slows with each instance that it holds.
    const count = Number(process.env.AWS_TEST_INSTANCES ?? 8);
    await killAmong(fleet, count, "image: ubuntu-1404", () => aws.seen.launched);
    expect(await instances("many-*")).toHaveLength(count);
    expect(aws.seen.throttled).toBeGreaterThan(0);
  });
});
