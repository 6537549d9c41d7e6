// Ways for a simulated minion to go wrong, each until a signal.
import { once } from "node:events";
import type { Dialled } from "../../../shared/protocol/dial.ts";
import type { TO_MASTER } from "../../../shared/protocol/messages.ts";
import { type Ask, asker } from "../../../shared/protocol/methods.ts";

type Vice = (link: Dialled, over: AbortSignal) => Promise<unknown>;

/** Just under what a link may have open. */
const AT_ONCE = 1000;

const flood =
  (request: (ask: Ask<typeof TO_MASTER>) => Promise<unknown>): Vice =>
  ({ peer }, over) => {
    const keepAsking = async (): Promise<void> => {
      while (!over.aborted && peer.isOpen) await request(asker(peer)).catch(() => {});
    };
    return Promise.all(Array.from({ length: AT_ONCE }, keepAsking));
  };

const readFile = flood((ask) => ask("file.read", { path: "big", saltenv: "base", offset: 0 }));

export const VICES: Record<string, Vice> = {
  "asks for 500 MiB and reads nothing"(link, over) {
    link.socket.pause();
    return Promise.all([readFile(link, over), once(over, "abort").then(() => link.socket.resume())]);
  },
  "floods pillar requests": flood((ask) => ask("pillar", {})),
  "floods file listings": flood((ask) => ask("file.list", { saltenv: "base" })),
  "floods events": flood((ask) => ask("event", { tag: "flood", data: "x".repeat(200) })),
};
