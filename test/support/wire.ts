// A TCP proxy on loopback that can go silent, as a cut cable does: nothing is refused or closed, and nothing arrives.
import { once } from "node:events";
import net from "node:net";
import { claimPort } from "./ports.ts";

export interface Wire {
  readonly port: number;
  cut(): void;
  /** What was held up arrives now. */
  mend(): void;
  close(): void;
}

export async function wireTo(target: number): Promise<Wire> {
  const sockets = new Set<net.Socket>();
  let held: (() => unknown)[] | undefined;
  const pass = (step: () => unknown): unknown => (held ? held.push(step) : step());
  const carry = (from: net.Socket, to: net.Socket): void => {
    sockets.add(from.setNoDelay());
    from.on("data", (bytes) => pass(() => to.write(bytes))).on("error", () => {});
    from.on("close", () => sockets.delete(from) && pass(() => to.destroySoon()));
  };
  const server = net.createServer((near) => {
    const far = net.connect(target, "127.0.0.1");
    carry(near, far);
    carry(far, near);
  });
  const port = await claimPort();
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    port,
    cut() {
      held ??= [];
    },
    mend() {
      const steps = held ?? [];
      held = undefined;
      for (const step of steps) step();
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
