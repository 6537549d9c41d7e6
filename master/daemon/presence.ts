import type { Links } from "../gateway/links.ts";
import { masterOptions } from "../master.options.ts";
import type { Master } from "../services.ts";

type Parts = Pick<Master, "config" | "bus" | "stopping" | "cluster">;

/** Changes within this time make one event, so that a fleet that reconnects does not make thousands. */
const GATHER_MS = 200;

/** Salt's presence events, if the option `presence_events` asks for them. */
export function presenceEvents({ config, bus, stopping, cluster }: Parts, links: Links): { changed(): void } {
  const { presence_events, loop_interval } = masterOptions.read(config);
  if (!presence_events) return { changed() {} };
  let before = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function tell(): void {
    timer = undefined;
    if (stopping.aborted) return;
    const now = new Set(links.connected);
    const change = { new: [...now].filter((id) => !before.has(id)), lost: [...before].filter((id) => !now.has(id)) };
    before = now;
    if (cluster && !cluster.isLeader) return;
    if (change.new.length + change.lost.length > 0) bus.announce("salt/presence/change", change);
    bus.announce("salt/presence/present", { present: [...now] });
  }

  const changed = (): void => {
    if (!timer) timer = setTimeout(tell, GATHER_MS).unref();
  };
  const loop = setInterval(changed, Math.max(1, loop_interval) * 1000).unref();
  stopping.addEventListener("abort", () => clearInterval(loop));
  return { changed };
}
