import { poll } from "../../../shared/host/poll.ts";
import type { Endpoint } from "./endpoints.ts";
import { at, type Engine, type Fields, ifThere } from "./engine.ts";

export interface Container {
  readonly Id: string;
  readonly Name: string;
  /** The image's id. */
  readonly Image: string;
  readonly State: { readonly Running: boolean; readonly Paused: boolean; readonly ExitCode: number };
  readonly Config: Fields;
  readonly HostConfig: Fields;
  readonly NetworkSettings: { readonly Networks: Record<string, Endpoint> | null };
}

const USUAL_STOP_SECONDS = 10;

export const nameOf = ({ Name }: Container): string => Name.replace(/^\//, "");

/** The engine also answers for the first digits of an id, which a name such as `db` may be. */
export const isCalled = (name: string, Name: string, Id: string): boolean =>
  Name === name || (name.length >= 12 && Id.startsWith(name));

export async function findContainer(engine: Engine, name: string): Promise<Container | undefined> {
  const found = await engine.find<Container>(at`/containers/${name}/json`);
  return found && isCalled(name, nameOf(found), found.Id) ? found : undefined;
}

export function stateOf(container: Container | undefined): "running" | "paused" | "stopped" | null {
  if (!container) return null;
  return container.State.Paused ? "paused" : container.State.Running ? "running" : "stopped";
}

export async function stop(engine: Engine, container: Container, seconds?: number): Promise<void> {
  const { Id, State, Config } = container;
  if (State.Paused) await engine.ask("POST", at`/containers/${Id}/unpause`);
  const extraSeconds = seconds ?? Number(Config.StopTimeout ?? USUAL_STOP_SECONDS);
  if (State.Running) await engine.ask("POST", at`/containers/${Id}/stop`, { query: { t: seconds }, extraSeconds });
}

/** Its volumes stay. */
export async function stopAndRemove(engine: Engine, container: Container, seconds?: number): Promise<void> {
  const { Id, State, HostConfig } = container;
  await stop(engine, container, seconds);
  // The engine is removing such a one itself, and refuses a second removal meanwhile.
  if (State.Running && HostConfig.AutoRemove) {
    await poll(
      () => findContainer(engine, Id),
      (found) => !found,
      { seconds: 60, intervalSeconds: 0.2 },
    );
  }
  await ifThere(engine.ask("DELETE", at`/containers/${Id}`));
}
