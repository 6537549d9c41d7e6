import { flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import { willBe } from "../../../shared/functions/reachable.ts";
import { change, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import type { Data } from "../../../shared/values/value.ts";
import { aliases } from "./container-arguments.ts";
import { findContainer, nameOf, stateOf, stop } from "./containers.ts";
import { at, dockerState } from "./engine.ts";
import { planRunning, runningArguments, shutdown_timeout } from "./running.ts";

export const running = dockerState({
  summary: "Keep a container running, and replace it when its image or configuration differs.",
  notes: "A change of networks alone replaces nothing.",
  args: runningArguments,
  aliases,
  plan: (args, engine) => planRunning(args, engine),
  onWatch: (args, engine) =>
    args.watch_action === "force"
      ? planRunning({ ...args, force: true }, engine)
      : planRunning(args, engine, args.watch_action),
});

export const stopped = dockerState({
  summary: "Keep containers stopped.",
  args: {
    name: text("The container."),
    containers: optional(listOf(text(), "Several, in place of `name`.")),
    shutdown_timeout,
    unpause: optional(flag("Stop one that is paused too."), false),
    error_on_absent: optional(flag("Fail if one does not exist."), true),
  },
  async plan({ name, containers: names = [name], shutdown_timeout, unpause, error_on_absent }, engine) {
    const found = await Promise.all(names.map((one) => findContainer(engine, one)));
    const paused = names.filter((_, i) => found[i]?.State.Paused);
    if (paused.length && !unpause)
      return failed(`Paused: ${paused.join(", ")}. Set 'unpause' to stop a paused container.`);
    const missing = names.filter((_, i) => !found[i]);
    if (missing.length && error_on_absent) {
      // An earlier state of the run may create it, so only the apply fails.
      const comment = `There is no container ${missing.join(", ")}.`;
      return change({}, () => ({ result: false, comment }), comment);
    }
    const live = found.flatMap((container) => (container?.State.Running ? container : []));
    if (!live.length) return unchanged(`Not running: ${names.join(", ")}.`);
    const list = live.map(nameOf).join(", ");
    const apply = async (): Promise<Report> => {
      const changes = new Map<string, Data>();
      for (const container of live) {
        await stop(engine, container, shutdown_timeout);
        const state = { old: stateOf(container), new: stateOf(await findContainer(engine, container.Id)) };
        changes.set(nameOf(container), { result: true, state });
      }
      return { changes, comment: `Stopped ${list}.` };
    };
    return change({}, apply, `Would stop ${list}.`);
  },
});

export const absent = dockerState({
  summary: "Remove a container. Its volumes stay.",
  args: { name: text("The container."), force: optional(flag("Remove it even if it runs."), false) },
  async plan({ name, force }, engine) {
    const found = await findContainer(engine, name);
    if (!found) return unchanged(`Container ${name} does not exist.`);
    if (found.State.Running && !force) return failed(`Container ${name} is running. Set 'force' to remove it anyway.`);
    const remove = (): Promise<void> => engine.ask("DELETE", at`/containers/${found.Id}`, { query: { force } });
    return willBe(`Container ${name}`, "removed", { removed: [found.Id] }, remove);
  },
});
