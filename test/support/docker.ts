// A stand-in for the Docker engine, written from the Engine API's documents. It fills in defaults and respells values
// as they describe, since that is what a comparison must see through.
import { createHash } from "node:crypto";
import { serve } from "./http.ts";

const digest = (text) => createHash("sha256").update(text).digest("hex");
const tagged = (name) => (/:[^/]+$/.test(name) ? name : `${name}:latest`);
const refuse = (status, message) => {
  throw Object.assign(new Error(message), { status });
};
const lines = (...reports) => reports.map((report) => `${JSON.stringify(report)}\r\n`).join("");

const IMAGE_CONFIG = {
  Env: ["PATH=/bin", "MODE=image"],
  Cmd: ["serve"],
  Entrypoint: null,
  Labels: { maker: "them" },
  ExposedPorts: { "80/tcp": {} },
  Volumes: null,
  User: "",
  WorkingDir: "/srv",
};
const HOST_DEFAULTS = {
  NetworkMode: "default",
  IpcMode: "private",
  ShmSize: 67_108_864,
  Runtime: "runc",
  Memory: 0,
  Binds: null,
  Dns: [],
  PortBindings: {},
  Privileged: false,
  OomKillDisable: null,
  RestartPolicy: { Name: "no", MaximumRetryCount: 0 },
};

function configured(Id, name, { HostConfig: host, ...given }, image) {
  const variables = [...(given.Env ?? []), ...image.Env].filter(
    (one, i, all) => all.findIndex((other) => other.split("=")[0] === one.split("=")[0]) === i,
  );
  const Config = {
    Hostname: Id.slice(0, 12),
    Tty: false,
    ...image,
    ...(given.Entrypoint && { Cmd: null }),
    ...given,
    Env: variables,
  };
  for (const field of ["Labels", "ExposedPorts"]) Config[field] = { ...image[field], ...given[field] };
  const HostConfig = {
    ...HOST_DEFAULTS,
    ...host,
    CapAdd: host.CapAdd?.map((one) => `CAP_${one}`).sort() ?? null,
    Links: host.Links?.map((link) => `/${link.replace(":", `:/${name}/`)}`) ?? null,
    LogConfig: { Type: host.LogConfig?.Type || "json-file", Config: { "max-file": "3", ...host.LogConfig?.Config } },
  };
  return { Config, HostConfig };
}

/** `registry` maps the references that can be pulled to their content. A container whose command is `false` exits. */
export async function dockerStandIn(socket: string, registry: Record<string, string> = {}) {
  const state = {
    containers: [],
    images: {},
    networks: [{ Id: digest("bridge"), Name: "bridge" }],
    volumes: {},
    signals: [],
  };
  let serial = 0;
  const newId = () => `abc${digest(String(serial++)).slice(3)}`;
  const among = (things, what, key) =>
    things.find(({ Name }) => Name.replace("/", "") === key) ??
    things.find(({ Id }) => Id.startsWith(key)) ??
    refuse(404, `No such ${what}: ${key}`);
  const container = (key) => among(state.containers, "container", key);
  const network = (key) => among(state.networks, "network", key);
  const image = (key) => state.images[tagged(key)] ?? refuse(404, `No such image: ${key}`);
  const volume = (key) => state.volumes[key] ?? refuse(404, `no such volume: ${key}`);
  const members = ({ Name }) =>
    state.containers.filter((one) => one.State.Running && one.NetworkSettings.Networks[Name]);
  const store = (reference, content) => {
    state.images[reference] = { Id: `sha256:${digest(content)}`, Config: IMAGE_CONFIG };
  };
  const drop = (list, item) => void list.splice(list.indexOf(item), 1);

  const routes = {
    "GET containers json": container,
    "POST containers create"(_, { name }, body) {
      if (state.containers.some(({ Name }) => Name === `/${name}`)) refuse(409, "Conflict. The name is already in use");
      if (body.HostConfig.Memory < 6 << 20) refuse(400, "Minimum memory limit allowed is 6MB");
      const [Id, from] = [newId(), image(body.Image)];
      const NetworkSettings = {
        Networks: { [body.HostConfig.NetworkMode ?? "bridge"]: { Aliases: null, IPAMConfig: null } },
      };
      state.containers.push({
        Id,
        Name: `/${name}`,
        Image: from.Id,
        State: { Running: false, Paused: false },
        NetworkSettings,
        ...configured(Id, name, body, from.Config),
      });
      return { Id, Warnings: [] };
    },
    "POST containers start"(key) {
      const exits = container(key).Config.Cmd?.[0] === "false";
      Object.assign(container(key).State, { Running: !exits, ExitCode: Number(exits) });
    },
    "POST containers stop"(key) {
      container(key).State.Running = false;
      if (container(key).HostConfig.AutoRemove) drop(state.containers, container(key));
    },
    "POST containers unpause": (key) => void Object.assign(container(key).State, { Paused: false }),
    "POST containers kill": (key, { signal }) => void state.signals.push(`${container(key).Name} ${signal}`),
    "POST containers rename": (key, { name }) => void Object.assign(container(key), { Name: `/${name}` }),
    "DELETE containers"(key, { force }) {
      if (container(key).State.Running && force !== "true") refuse(409, "You cannot remove a running container");
      drop(state.containers, container(key));
    },
    "GET images json": image,
    "POST images create"(_, { fromImage, tag }) {
      const content = registry[`${fromImage}:${tag}`];
      if (!content)
        return lines(
          { status: "Pulling" },
          { error: "manifest unknown", errorDetail: { message: "manifest unknown" } },
        );
      store(`${fromImage}:${tag}`, content);
      return lines(
        { status: "Pull complete", id: "1ayer" },
        { status: `Status: Downloaded newer image for ${fromImage}:${tag}` },
      );
    },
    "POST images load"(_, __, tar) {
      store("saved:1", tar);
      return lines({ stream: "Loaded image: saved:1\n" });
    },
    "POST images tag": (key, { repo, tag }) => void Object.assign(state.images, { [`${repo}:${tag}`]: image(key) }),
    "POST build"(_, { t }, tar) {
      store(t, tar);
      return lines({ stream: "Step 1/1" }, { aux: { ID: state.images[t].Id } });
    },
    "DELETE images"(key) {
      const { Id } = image(key);
      if (state.containers.some(({ Image }) => Image === Id))
        refuse(409, "conflict: image is being used by a container");
      delete state.images[tagged(key)];
      return [{ Untagged: tagged(key) }, { Deleted: Id }];
    },
    "GET networks": (key) => ({
      ...network(key),
      Containers: Object.fromEntries(members(network(key)).map(({ Id, Name }) => [Id, { Name: Name.slice(1) }])),
    }),
    "POST networks create"(_, __, body) {
      if (!["bridge", "macvlan"].includes(body.Driver)) refuse(404, `plugin "${body.Driver}" not found`);
      const pools = body.IPAM.Config.length ? body.IPAM.Config : [{ Subnet: "172.18.0.0/16" }];
      const Config = pools.map((pool) => ({ Gateway: pool.Subnet.replace(/0\/\d+$/, "1"), ...pool }));
      state.networks.push({ Scope: "local", ...body, Id: newId(), IPAM: { ...body.IPAM, Config } });
      return { Id: state.networks.at(-1).Id };
    },
    "POST networks connect"(key, _, { Container, EndpointConfig: given }) {
      const [{ Name }, { Id, NetworkSettings }] = [network(key), container(Container)];
      if (NetworkSettings.Networks[Name]) refuse(403, "endpoint already exists in network");
      NetworkSettings.Networks[Name] = {
        IPAMConfig: null,
        ...given,
        Aliases: [...new Set([...(given.Aliases ?? []), Id.slice(0, 12)])],
      };
    },
    "POST networks disconnect": (key, _, { Container }) =>
      void delete container(Container).NetworkSettings.Networks[network(key).Name],
    "DELETE networks": (key) =>
      members(network(key)).length ? refuse(403, "network has active endpoints") : drop(state.networks, network(key)),
    "GET volumes": volume,
    "POST volumes create"(_, __, { Name, Driver = "local", DriverOpts = null }) {
      state.volumes[Name] = { Name, Driver, Options: DriverOpts, Mountpoint: `/var/lib/docker/volumes/${Name}/_data` };
      return state.volumes[Name];
    },
    "DELETE volumes": (key) => void delete state.volumes[volume(key).Name],
  };

  const server = await serve(
    ({ method, url, headers, body }) => {
      const { pathname, searchParams } = new URL(url, "http://docker");
      const [kind, key, action] = pathname.split("/").slice(1).map(decodeURIComponent);
      const route = routes[[method, kind, action ?? (method === "POST" ? key : "")].filter(Boolean).join(" ")];
      try {
        const given = body && headers["content-type"] === "application/json" ? JSON.parse(body) : body;
        const answer = route(key, Object.fromEntries(searchParams), given);
        return answer === undefined
          ? { status: 204 }
          : { body: typeof answer === "string" ? answer : JSON.stringify(answer) };
      } catch (error) {
        return { status: error.status ?? 500, body: JSON.stringify({ message: error.message }) };
      }
    },
    { socket },
  );
  return { state, container, requests: server.requests, close: server.close };
}
