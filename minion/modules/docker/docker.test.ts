import { describe, expect, it, onTestFinished, vi } from "vitest";
import { readAs } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import { toPlain, toValue } from "../../../shared/values/value.ts";
import { type TestSite, testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { dockerStandIn } from "../../../test/support/docker.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { portBindings } from "./kinds.ts";

async function site(more: TestSite = {}) {
  const [folder, registry] = [scratch(), { "web:latest": "one", "hub.test:5000/app:2": "app" }];
  vi.stubEnv("DOCKER_CONFIG", folder);
  const docker = await dockerStandIn(`${folder}/engine`, registry);
  onTestFinished(() => {
    docker.close();
    vi.unstubAllEnvs();
  });
  const context = testContext({ ...more, options: { "docker.url": `unix://${folder}/engine` } });
  const observe = () => JSON.stringify(docker.state);
  const holds = async (state: string, args: object) =>
    (await converges(context, `docker_${state}`, { ...args }, { observe })).applied.changes;
  const apply = (state: string, args: object) => applyState(context, `docker_${state}`, { ...args });
  const fails = async (state: string, args: object, why: string) =>
    expect(await apply(state, args)).toMatchObject({ result: false, comment: expect.stringContaining(why) });
  return { ...docker, registry, context, observe, holds, apply, fails };
}

const WEB = { name: "web", image: "web" };

describe("containers", () => {
  it("replaces one only when it differs", async () => {
    const { holds, apply, container, registry, state } = await site();
    const full = {
      ...WEB,
      healthcheck: [{ test: "curl -f localhost" }, { retries: 2 }],
      ...{
        environment: ["MODE=live", { DB_PASSWORD: "s3cret" }],
        binds: "/a:/b:ro,/c:/d",
        port_bindings: ["8080:80", "53/udp"],
      },
      ...{
        cap_add: ["SYS_TIME", "NET_ADMIN"],
        restart: "on-failure:3",
        ulimits: ["nofile=10:20"],
        links: ["db"],
        memory: "64m",
      },
      ...{
        entrypoint: "sh -c 'a b'",
        interactive: true,
        log_opt: { tag: "web" },
        extra_hosts: ["db:10.0.0.1"],
        labels: ["x"],
        devices: ["/dev/a"],
      },
    };
    expect(await holds("container.running", { ...full, shm_size: "1g" })).toMatchObject({
      image: { Layers: { Pulled: ["1ayer"] } },
      state: { old: null, new: "running" },
    });
    const { Id, Config, HostConfig } = container("web");
    expect(Config).toMatchObject({ Entrypoint: ["sh", "-c", "a b"], OpenStdin: true, ExposedPorts: { "53/udp": {} } });
    expect(HostConfig).toMatchObject({
      Memory: 64 << 20,
      Links: ["/db:/web/db"],
      RestartPolicy: { Name: "on-failure", MaximumRetryCount: 3 },
    });
    expect(
      (await apply("container.running", { ...full, shm_size: "1024m", binds: ["/c:/d:rw", "/a:/b:ro"] })).changes,
    ).toEqual({});

    expect(await holds("container.running", full)).toMatchObject({ container_id: { removed: [Id] } });
    expect(container("web").HostConfig.ShmSize).toBe(64 << 20);
    await holds("container.running", { ...full, log_opt: { tag: "web", labels: "x" } });
    await holds("container.running", full);
    const changes = await holds("container.running", {
      ...full,
      environment: { DB_PASSWORD: "s3cret2" },
      restart: false,
    });
    expect(Object.values(changes.container).flatMap(Object.keys)).toEqual(["Env", "RestartPolicy"]);
    expect(JSON.stringify(changes)).not.toContain("s3cret");
    await holds("container.running", { ...WEB, rm: true });

    registry["web:latest"] = "two";
    await apply("image.present", { name: "web", force: true });
    expect(await holds("container.running", { ...WEB, rm: true })).toMatchObject({
      image: { new: state.images["web:latest"].Id },
    });
    expect(state.containers).toHaveLength(1);
  });

  it("keeps the old one when the new one is refused, and says when one exits", async () => {
    const { apply, fails, observe } = await site();
    await apply("container.running", WEB);
    const before = observe();
    await fails("container.running", { ...WEB, memory: "1k" }, "Minimum memory");
    await fails("container.running", { ...WEB, tty: true, networks: ["none-such"] }, "No such network");
    await fails("container.running", { ...WEB, image: "web:missing" }, "manifest unknown");
    await fails("container.running", { ...WEB, port_bindings: "1-3:1-2" }, "port_bindings");
    await fails("container.running", { ...WEB, dns: "1.2.3" }, "not an IP address");
    await fails("container.absent", { name: "web" }, "force");
    expect((await apply("container.absent", { name: "abc", force: true })).changes).toEqual({});
    expect(observe()).toBe(before);
    await fails("container.running", { ...WEB, name: "brief", command: "false" }, "exited with status 1");
    expect(await apply("container.running", { ...WEB, name: "brief", command: "false", start: false })).toMatchObject({
      result: true,
    });
  });

  it("stops, starts, reconnects and removes one", async () => {
    const { holds, apply, fails, container } = await site();
    await apply("network.present", { name: "back" });
    await apply("container.running", WEB);
    const { Id } = container("web");
    await holds("container.running", {
      ...WEB,
      networks: [{ back: [{ aliases: ["www"] }, { ipv4_address: "172.18.0.9" }] }],
    });
    expect(Object.keys(container("web").NetworkSettings.Networks)).toEqual(["back"]);
    expect(await holds("container.stopped", { name: "web" })).toEqual({
      web: { result: true, state: { old: "running", new: "stopped" } },
    });
    await fails("container.stopped", { name: "ghost" }, "no container ghost");
    expect(await holds("container.running", WEB)).toEqual({ state: { old: "stopped", new: "running" } });
    expect(await holds("container.absent", { name: "web", force: true })).toEqual({ removed: [Id] });
  });

  it("replaces or signals one when a watched state changes", async () => {
    const watching = (name: string, action: string) =>
      `${name}:\n  docker_container.running: [{image: web}, {watch_action: ${action}}, {watch: [{test: moved}]}]\n`;
    const { context, apply, container, state } = await site({
      files: { "w.sls": `moved: test.succeed_with_changes\n${watching("one", "force")}${watching("two", "SIGHUP")}` },
    });
    for (const name of ["one", "two"]) await apply("container.running", { ...WEB, name });
    const ids = [container("one").Id, container("two").Id];
    expect(JSON.stringify(toPlain(await call(context, "state.apply", ["w"])))).not.toContain('"result":false');
    expect([container("one").Id === ids[0], container("two").Id === ids[1], state.signals]).toEqual([
      false,
      true,
      ["/two SIGHUP"],
    ]);
  });

  it("reads every form of a port binding", () => {
    const read = (value) => readAs(portBindings(), toValue(value));
    const to = (HostPort: string, HostIp = "") => ({ HostIp, HostPort });
    expect(read("10.0.0.1::80,[::1]:81-82:91-92/udp,443")).toEqual({
      "80/tcp": [to("", "10.0.0.1")],
      "91/udp": [to("81", "::1")],
      "92/udp": [to("82", "::1")],
      "443/tcp": [to("")],
    });
    expect(read({ 80: [8080, ["10.0.0.1", 81]], 22: null })).toEqual({
      "80/tcp": [to("8080"), to("81", "10.0.0.1")],
      "22/tcp": [to("")],
    });
  });
});

it("pulls, builds, loads and removes images", async () => {
  const pillar = { "docker-registries": { "https://hub.test:5000/v1/": { username: "me", password: "pw" } } };
  const { holds, apply, fails, requests } = await site({ pillar, files: { "saved.tar": "archive" } });
  await holds("image.present", { name: "hub.test:5000/app", tag: 2 });
  await holds("image.present", { name: "web" });
  const logins = requests
    .filter(({ url }) => url.startsWith("/images/create"))
    .map(({ headers }) => atob(headers["x-registry-auth"] ?? ""));
  expect(logins).toEqual([expect.stringContaining('"password":"pw"'), ""]);
  expect((await apply("image.present", { name: "web", force: true })).changes).toEqual({});

  const ignore = "\ufeffDockerfile\r\n**/*.key\r\nlogs/\r\n!logs/keep";
  const build = scratch({
    Dockerfile: "<1>",
    ".dockerignore": ignore,
    "-a/b.key": "<2>",
    "-a/b.keys": "<3>",
    "logs/x": "<4>",
    "logs/keep": "<5>",
  });
  await holds("image.present", { name: "own", tag: "1", build });
  expect(
    requests
      .find(({ url }) => url.startsWith("/build"))
      .body.match(/<\d>/g)
      .sort(),
  ).toEqual(["<1>", "<3>", "<5>"]);
  expect(await holds("image.present", { name: "copy", tag: "1", load: "salt://saved.tar" })).toMatchObject({
    Image: "copy:1",
  });
  expect(await holds("image.absent", { name: "x", images: ["own:1", "none"] })).toMatchObject({ Tags: ["own:1"] });
  await apply("container.running", WEB);
  await fails("image.absent", { name: "web" }, "being used");
});

it("keeps networks, and their containers on them", async () => {
  const { holds, apply, fails, container } = await site();
  expect(await holds("network.present", { name: "back" })).toEqual({ created: true });
  await apply("container.running", { ...WEB, networks: { back: { aliases: "www" } } });
  await apply("container.running", { ...WEB, name: "db" });
  expect(await holds("network.present", { name: "back", containers: ["db"] })).toEqual({ connected: ["db"] });
  expect(await holds("network.present", { name: "back", subnet: "10.9.0.0/24", labels: ["a=b"] })).toMatchObject({
    back: { Labels: { new: { a: "b" } }, IPAM: { Config: { new: [{ Subnet: "10.9.0.0/24" }] } } },
    recreated: true,
    reconnected: ["web", "db"],
  });
  await fails("network.present", { name: "back", driver: "brigde" }, "not found");
  expect(container("web").NetworkSettings.Networks.back.Aliases).toContain("www");
  expect(await holds("network.absent", { name: "back" })).toEqual({ disconnected: ["web", "db"], removed: true });
});

it("keeps volumes, and loses one only when forced", async () => {
  const { holds, fails, close, context } = await site();
  expect(
    await holds("volume.present", { name: "data", driver_opts: [{ o: "username=a,password=s3cret,ro" }] }),
  ).toMatchObject({
    created: { Name: "data", Options: { o: "username=a,password=********,ro" } },
  });
  await fails("volume.present", { name: "data", driver: "nfs" }, "force");
  expect(await holds("volume.present", { name: "data", driver: "nfs", force: true })).toMatchObject({ removed: true });
  await holds("volume.absent", { name: "data" });
  close();
  expect((await applyState(context, "docker_volume.absent", { name: "data" }, { test: true })).result).toBeNull();
  await fails("volume.absent", { name: "data" }, "Docker did not answer at unix://");
});
