import { UserError } from "../../../shared/errors.ts";
import {
  type Bound,
  flag,
  listOf,
  number,
  oneOf,
  optional,
  text,
  unsupported,
} from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { setting } from "../../../shared/functions/setting.ts";
import { poll } from "../../../shared/host/poll.ts";
import { conditionOf, floor } from "../../../shared/steps/rollout/room.ts";
import type { Data } from "../../../shared/values/value.ts";
import { ADMIN_STATES, Admin, type AdminState, type Server } from "./admin.ts";

const socket = optional(text("The admin socket, a path or host:port. Default: the option haproxy.socket."));
const name = text("The server.");
const backend = text("The backend.");
const anyBackend = text("The backend, or '*' for every one that has the server.");
const LOOK_SECONDS = 0.1;

const admin = async (address: string | undefined, context: Context): Promise<Admin> =>
  new Admin(address ?? (await setting(context, "haproxy.socket")) ?? "/var/run/haproxy.sock");

const listing = (servers: Server[]): string =>
  servers
    .map(
      (one) =>
        `Name: ${one.name} Status: ${one.status} Weight: ${one.weight} bIn: ${one.bytesIn} bOut: ${one.bytesOut}`,
    )
    .join("\n");

const table = (servers: Server[]): Data =>
  new Map(
    servers.map(({ name, status, weight, bytesIn, bytesOut, sessions, queued }) => [
      name,
      { status, weight, bin: bytesIn, bout: bytesOut, scur: sessions, qcur: queued },
    ]),
  );

/** Sets the state, and gives the listing of each backend that it touched. */
async function switchTo(state: AdminState, haproxy: Admin, servers: Server[]): Promise<Data> {
  for (const server of servers) await haproxy.setState(server, state);
  const now = await haproxy.backends();
  return new Map(servers.map((server) => [server.backend, listing(now.get(server.backend) ?? [])]));
}

const switcher = (state: AdminState, summary: string) =>
  defineFunction({
    summary,
    effect: "idempotent",
    args: { name, backend: anyBackend, socket },
    async run(args, context) {
      const haproxy = await admin(args.socket, context);
      return switchTo(state, haproxy, await haproxy.everywhere(args.backend, args.name));
    },
  });

export const enable_server = switcher("ready", "Put a server back in service.");
export const disable_server = switcher("maint", "Put a server in maintenance. Its open sessions go on.");

export const set_state = defineFunction({
  summary: "Set a server's administrative state.",
  effect: "idempotent",
  args: { name, backend: anyBackend, state: oneOf(ADMIN_STATES, "The state."), socket },
  async run(args, context) {
    const haproxy = await admin(args.socket, context);
    for (const server of await haproxy.everywhere(args.backend, args.name)) await haproxy.setState(server, args.state);
    return "";
  },
});

const GUARD = {
  min_available: optional(floor("Refuse if fewer of the backend's servers would stay up.")),
  along_with: optional(listOf(text(), "Servers that are being drained too, and do not count as staying up."), []),
  if_enabled: optional(flag("Refuse if the server is in maintenance or draining already."), false),
};

/** Leaving the others of a batch out of the count keeps it right in whatever order their drains come. */
async function objection(haproxy: Admin, server: Server, guard: Bound<typeof GUARD>): Promise<string | undefined> {
  const [{ backend, name }, condition] = [server, conditionOf(server.status)];
  if (guard.if_enabled && condition === "disabled") return `${backend}/${name} is disabled already.`;
  if (!guard.min_available || condition !== "up") return undefined;
  const all = await haproxy.servers(backend);
  const leaving = new Set([name, ...guard.along_with]);
  const left = all.filter((one) => !leaving.has(one.name) && conditionOf(one.status) === "up").length;
  const least = guard.min_available(all.length);
  return left < least ? `${left} servers of ${backend} would stay up, and min_available is ${least}.` : undefined;
}

export const drain_server = defineFunction({
  summary: "Send a server nothing new, wait until it has no sessions, and put it in maintenance.",
  notes:
    "If sessions are still open when the time is up, it fails and leaves the server draining. " +
    "If it refuses, it changes nothing, and fails with `{refused: WHY}`.",
  effect: "idempotent",
  args: { name, backend: anyBackend, timeout: optional(number("Seconds to wait."), 300), socket, ...GUARD },
  async run(args, context) {
    const haproxy = await admin(args.socket, context);
    const servers = await haproxy.everywhere(args.backend, args.name);
    for (const server of servers) {
      const refused = await objection(haproxy, server, args);
      if (refused) return withStatus({ refused }, 1);
    }
    // `drain` would take a server that is in maintenance out of it.
    for (const server of servers) if (server.status !== "MAINT") await haproxy.setState(server, "drain");
    const count = async (): Promise<number> =>
      (await haproxy.everywhere(args.backend, args.name)).reduce((sum, one) => sum + one.sessions + one.queued, 0);
    const patience = { seconds: args.timeout, intervalSeconds: LOOK_SECONDS, signal: context.job.signal };
    const open = await poll(count, (sessions) => sessions === 0, patience);
    if (open)
      throw new UserError(`${args.name} still has ${open} sessions after ${args.timeout} s, and is left draining.`);
    return switchTo("maint", haproxy, servers);
  },
});

export const wait_state = defineFunction({
  summary: "Wait until a server has a status. Gives False, and fails, if it does not in time.",
  notes: "`up` means fully up, not `UP 1/3`. A server with no health check is up when it is in service.",
  effect: "reads",
  args: {
    backend,
    server: name,
    value: optional(text("The status, in either case."), "up"),
    timeout: optional(number("Seconds to wait."), 300),
    socket,
  },
  async run(args, context) {
    const haproxy = await admin(args.socket, context);
    const wanted = args.value.toLowerCase();
    const holds = async (): Promise<boolean> => {
      const status = (await haproxy.server(args.backend, args.server)).status.toLowerCase();
      return status === wanted || (wanted === "up" && status === "no check");
    };
    const patience = { seconds: args.timeout, intervalSeconds: LOOK_SECONDS, signal: context.job.signal };
    return (await poll(holds, Boolean, patience)) || withStatus(false, 1);
  },
});

export const get_sessions = defineFunction({
  summary: "The number of a server's open sessions, as text.",
  effect: "reads",
  args: { name, backend, socket },
  run: async (args, context) =>
    String((await (await admin(args.socket, context)).server(args.backend, args.name)).sessions),
});

export const get_weight = defineFunction({
  summary: "A server's weight, such as `5 (initial 1)`.",
  effect: "reads",
  args: { name, backend, socket },
  async run(args, context) {
    const haproxy = await admin(args.socket, context);
    return haproxy.weight(await haproxy.server(args.backend, args.name));
  },
});

export const set_weight = defineFunction({
  summary: "Set a server's weight, and give it as `get_weight` does.",
  effect: "idempotent",
  args: { name, backend, weight: optional(text("From 0 to 256, or a percentage of the initial weight."), "0"), socket },
  async run(args, context) {
    const haproxy = await admin(args.socket, context);
    const server = await haproxy.server(args.backend, args.name);
    await haproxy.setWeight(server, args.weight);
    return haproxy.weight(server);
  },
});

export const list_servers = defineFunction({
  summary: "A backend's servers, one a line.",
  effect: "reads",
  args: { backend, socket, objectify: unsupported("use haproxy.get_backend.") },
  run: async (args, context) => listing(await (await admin(args.socket, context)).servers(args.backend)),
});

export const get_backend = defineFunction({
  summary: "A backend's servers, each with its status, weight, bytes, open sessions (scur) and queue (qcur).",
  effect: "reads",
  args: { backend, socket },
  run: async (args, context) => table(await (await admin(args.socket, context)).servers(args.backend)),
});

export const list_backends = defineFunction({
  summary: "Every backend.",
  effect: "reads",
  args: { servers: optional(flag("Give each one's servers too."), true), socket },
  async run(args, context) {
    const backends = await (await admin(args.socket, context)).backends();
    return args.servers ? new Map([...backends].map(([one, servers]) => [one, table(servers)])) : [...backends.keys()];
  },
});

export const show_backends = defineFunction({
  summary: "The backends' names, one a line.",
  effect: "reads",
  args: { socket },
  run: async (args, context) => [...(await (await admin(args.socket, context)).backends()).keys()].join("\n"),
});

export const list_frontends = defineFunction({
  summary: "The frontends' names.",
  effect: "reads",
  args: { socket },
  run: async (args, context) => (await admin(args.socket, context)).frontends(),
});

export const show_frontends = defineFunction({
  summary: "The frontends' names, one a line.",
  effect: "reads",
  args: { socket },
  run: async (args, context) => (await (await admin(args.socket, context)).frontends()).join("\n"),
});
