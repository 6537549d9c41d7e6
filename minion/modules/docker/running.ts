// `docker_container.running`.
import { randomBytes } from "node:crypto";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, integer, optional, text } from "../../../shared/functions/args.ts";
import { change, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { type Data, type Dict, toDict } from "../../../shared/values/value.ts";
import { fieldArguments } from "./container-arguments.ts";
import { type Spec, specChanges, specOf } from "./container-spec.ts";
import { type Container, findContainer, stateOf, stopAndRemove } from "./containers.ts";
import { isEmpty } from "./difference.ts";
import { attach, endpointChanges, endpoints } from "./endpoints.ts";
import { at, type Engine, ifThere } from "./engine.ts";
import { findImage, type Image, pull } from "./images.ts";
import { translation } from "./kinds.ts";

export const shutdown_timeout = optional(
  integer("How many seconds a container has to stop. Default: its own setting."),
);

export const runningArguments = {
  name: text("The container."),
  image: text("Its image, which is pulled if it is not there."),
  ...translation,
  force: optional(flag("Replace it even if nothing differs."), false),
  watch_action: optional(
    text("When a watched state changes: `force` replaces it, and a signal's name sends that."),
    "force",
  ),
  start: optional(flag("With False only a new container is started, and it may exit."), true),
  shutdown_timeout,
  networks: optional(endpoints("All the networks that it is on. If left out, they are left as they are.")),
  ...fieldArguments,
};

type Args = Bound<typeof runningArguments>;

/** Filled as the work goes, so that a failure still reports what was done before it. */
type Changes = Record<string, Data>;

/** `container:NAME` is stored as `container:ID`. */
async function withIds(engine: Engine, spec: Spec): Promise<Spec> {
  const HostConfig = { ...spec.HostConfig };
  for (const field of ["NetworkMode", "PidMode", "IpcMode"]) {
    const name = /^container:(.+)/.exec(String(HostConfig[field]))?.[1];
    const other = name && (await findContainer(engine, name));
    if (other) HostConfig[field] = `container:${other.Id}`;
  }
  return { ...spec, HostConfig };
}

/** The new container is made beside the old one, which is stopped only once the engine has accepted its successor. */
async function replace(
  engine: Engine,
  args: Args,
  spec: Spec,
  old: Container | undefined,
  changes: Changes,
): Promise<void> {
  const name = old ? `${args.name}-saltern-${randomBytes(4).toString("hex")}` : args.name;
  const json = { ...spec.Config, Image: args.image, HostConfig: spec.HostConfig };
  const { Id } = await engine.ask<{ Id: string }>("POST", "/containers/create", { query: { name }, json });
  try {
    if (args.networks)
      await attach(engine, await engine.ask<Container>("GET", at`/containers/${Id}/json`), args.networks);
    if (old) await stopAndRemove(engine, old, args.shutdown_timeout);
  } catch (error) {
    await ifThere(engine.ask("DELETE", at`/containers/${Id}`, { query: { v: true } }));
    throw error;
  }
  changes.container_id = { removed: old && [old.Id], added: Id };
  if (old) await engine.ask("POST", at`/containers/${Id}/rename`, { query: { name: args.name } });
}

/** Does the work, starts the container if it should run, and reports its state. */
async function settle(
  engine: Engine,
  args: Args,
  old: Container | undefined,
  work: (changes: Changes) => Promise<string>,
): Promise<Report> {
  const changes: Changes = {};
  const report = await work(changes)
    .then(async (comment): Promise<Report> => {
      const now = await findContainer(engine, args.name);
      const action = now?.State.Paused ? "unpause" : "start";
      if ((args.start || !old) && stateOf(now) !== "running")
        await engine.ask("POST", at`/containers/${args.name}/${action}`);
      return { comment };
    })
    .catch((error): Report | Promise<never> =>
      error instanceof UserError ? { result: false, comment: error.message } : Promise.reject(error),
    );
  const now = await findContainer(engine, args.name);
  if (stateOf(now) !== stateOf(old)) changes.state = { old: stateOf(old), new: stateOf(now) };
  if (report.result === false || !args.start || stateOf(now) === "running") return { ...report, changes };
  return {
    result: false,
    changes,
    comment: `Container ${args.name} exited${now ? ` with status ${now.State.ExitCode}` : ""}.`,
  };
}

function planReplacement(
  engine: Engine,
  args: Args,
  spec: Spec,
  old: Container | undefined,
  image: Image | undefined,
  container?: Dict,
): Plan {
  const imageChange = (id: string | undefined): Data =>
    old && old.Image === id ? undefined : { old: old?.Image ?? null, new: id ?? false };
  const done = old ? "replaced" : "created";
  const work = async (changes: Changes): Promise<string> => {
    if (!image) changes.image = await pull(engine, args.image);
    await replace(engine, args, spec, old, changes);
    if (old)
      Object.assign(changes, {
        container,
        image: imageChange((image ?? (await findImage(engine, args.image)))?.Id) ?? changes.image,
      });
    return `Container ${args.name} was ${done}.`;
  };
  const predicted = args.force ? { forced_update: true } : { container, image: imageChange(image?.Id) };
  return change(predicted, () => settle(engine, args, old, work), `Container ${args.name} would be ${done}.`);
}

export async function planRunning(args: Args, engine: Engine, signal?: string): Promise<Plan> {
  const spec = await withIds(engine, specOf(args));
  const [old, image] = await Promise.all([findContainer(engine, args.name), findImage(engine, args.image)]);
  if (!old || args.force || old.Image !== image?.Id) return planReplacement(engine, args, spec, old, image);

  const container = specChanges(spec, image.Config ?? {}, old);
  const isOutdated = container.size > 0;
  const networks = args.networks ? endpointChanges(old, args.networks) : {};
  if (!isEmpty(networks)) container.set("Networks", toDict(networks));
  if (isOutdated) return planReplacement(engine, args, spec, old, image, container);

  const isRunning = stateOf(old) === "running";
  const steps = Object.entries({
    reconnected: container.size,
    started: args.start && !isRunning,
    [`sent ${signal}`]: signal && isRunning,
  });
  const done = steps.flatMap(([step, isDue]) => (isDue ? step : [])).join(" and ");
  if (!done) return unchanged(`Container ${args.name} is as it should be.`);
  const predicted = { container: container.size ? container : undefined };
  const work = async (changes: Changes): Promise<string> => {
    if (args.networks) await attach(engine, old, args.networks);
    if (signal && isRunning) await engine.ask("POST", at`/containers/${old.Id}/kill`, { query: { signal } });
    Object.assign(changes, predicted, { signal: isRunning ? signal : undefined });
    return `Container ${args.name} was ${done}.`;
  };
  return change(predicted, () => settle(engine, args, old, work), `Container ${args.name} would be ${done}.`);
}
