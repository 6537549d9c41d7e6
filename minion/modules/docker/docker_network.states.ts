import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, optional, text, words } from "../../../shared/functions/args.ts";
import { willBe } from "../../../shared/functions/reachable.ts";
import { change, type Report, unchanged } from "../../../shared/functions/state.ts";
import type { Data } from "../../../shared/values/value.ts";
import { type Container, findContainer, nameOf } from "./containers.ts";
import { isEmpty } from "./difference.ts";
import { connect, disconnect } from "./endpoints.ts";
import { at, dockerState, type Engine } from "./engine.ts";
import { findNetwork, type Network, networkArguments, networkChanges, networkSpec } from "./networks.ts";

const args = {
  ...networkArguments,
  containers: optional(words("Running containers that must be on it.")),
  reconnect: optional(
    flag("When it is replaced and `containers` is not given, put its containers on the new one."),
    true,
  ),
};

async function membersOf(engine: Engine, network: Network): Promise<Container[]> {
  const found = await Promise.all(Object.keys(network.Containers ?? {}).map((id) => findContainer(engine, id)));
  return found.flatMap((container) => container ?? []);
}

async function remove(engine: Engine, network: Network, members: readonly Container[]): Promise<void> {
  for (const { Id } of members) await disconnect(engine, network.Id, Id);
  await engine.ask("DELETE", at`/networks/${network.Id}`);
}

function create(engine: Engine, Name: string, fields: object): Promise<unknown> {
  return engine.ask("POST", "/networks/create", { json: { ...fields, Name } });
}

/** With its old aliases and address. An address that the new subnet does not hold is given up. */
async function join(engine: Engine, name: string, { Id, NetworkSettings }: Container): Promise<void> {
  const old = NetworkSettings.Networks?.[name];
  await connect(engine, name, Id, old).catch((error) =>
    old?.IPAMConfig && error instanceof UserError
      ? connect(engine, name, Id, { ...old, IPAMConfig: null })
      : Promise.reject(error),
  );
}

/** If the engine refuses the new network, the old one is put back with its containers. */
async function replace(engine: Engine, old: Network, members: readonly Container[], fields: object): Promise<void> {
  await remove(engine, old, members);
  await create(engine, old.Name, fields).catch(async (error) => {
    await create(engine, old.Name, { ...old, Containers: undefined });
    for (const member of members) await join(engine, old.Name, member);
    throw error;
  });
}

async function listed(
  { containers = [] }: Bound<typeof args>,
  engine: Engine,
): Promise<{ live: Container[]; warnings: string[] }> {
  const found = await Promise.all(containers.map((name) => findContainer(engine, name)));
  return {
    live: found.flatMap((container) => (container?.State.Running ? container : [])),
    warnings: containers.flatMap((name, i) =>
      found[i]?.State.Running ? [] : `The container ${name} ${found[i] ? "is not running" : "does not exist"}.`,
    ),
  };
}

const names = (containers: readonly Container[]): Data => (containers.length ? containers.map(nameOf) : undefined);

export const present = dockerState({
  summary: "Keep a network, and replace it when its configuration differs.",
  args,
  aliases: { driver_opt: "options", driver_opts: "options", ipv6: "enable_ipv6" },
  async plan(wish, engine) {
    const [{ name }, spec] = [wish, networkSpec(wish)];
    const [old, { live, warnings }] = await Promise.all([findNetwork(engine, name), listed(wish, engine)]);
    const differing = old && networkChanges(spec, old);
    const outdated = differing && !isEmpty(differing) ? old : undefined;
    const members = outdated ? await membersOf(engine, outdated) : [];
    const kept = wish.containers || !wish.reconnect ? live : members;
    const joining = kept.filter(({ Id }) => outdated || !old?.Containers?.[Id]);
    if (old && !outdated && !joining.length) return { ...unchanged(`Network ${name} is as it should be.`), warnings };

    const done = outdated ? "replaced" : old ? "given more containers" : "created";
    const predicted = outdated ? { [name]: differing } : {};
    const among = (some: readonly Container[], isIn: boolean) => (one: Container) =>
      some.some(({ Id }) => Id === one.Id) === isIn;
    const apply = async (): Promise<Report> => {
      const fields = { ...spec.settings, Options: spec.Options, IPAM: spec.IPAM, CheckDuplicate: wish.check_duplicate };
      if (outdated) await replace(engine, outdated, members, fields);
      else if (!old) await create(engine, name, fields);
      for (const container of joining) await join(engine, name, container);
      const changes = {
        ...{ ...predicted, created: !old || undefined, recreated: outdated && true },
        connected: names(joining.filter(among(members, false))),
        reconnected: names(joining.filter(among(members, true))),
        disconnected: names(members.filter(among(joining, false))),
      };
      return { changes, comment: `Network ${name} was ${done}.` };
    };
    return { ...change(predicted, apply, `Network ${name} would be ${done}.`), warnings };
  },
});

export const absent = dockerState({
  summary: "Take the containers off a network, and remove it.",
  args: { name: text("The network.") },
  async plan({ name }, engine) {
    const found = await findNetwork(engine, name);
    if (!found) return unchanged(`Network ${name} does not exist.`);
    const members = await membersOf(engine, found);
    return willBe(`Network ${name}`, "removed", { disconnected: names(members), removed: true }, () =>
      remove(engine, found, members),
    );
  },
});
