import dgram from "node:dgram";
import dns from "node:dns/promises";
import { once } from "node:events";
import net from "node:net";
import { codeOf, messageOf } from "../../../shared/errors.ts";
import { integer, number, oneOf, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";

async function tcp(host: string, port: number, family: number, signal: AbortSignal): Promise<void> {
  const socket = net.connect({ host, port, family });
  await once(socket, "connect", { signal }).finally(() => socket.destroy());
}

/** UDP has no connections, so only an answer shows that something listens. */
async function udp(host: string, port: number, family: number, signal: AbortSignal): Promise<void> {
  const found = await dns.lookup(host, { family });
  const socket = dgram.createSocket(found.family === 6 ? "udp6" : "udp4");
  socket.connect(port, found.address, () => socket.send("saltern\n"));
  await once(socket, "message", { signal }).finally(() => socket.close());
}

export const connect = defineFunction({
  summary: "Try to connect to a port. Gives `result` and `comment`, and fails if it cannot.",
  effect: "reads",
  args: {
    host: text("A name or an address."),
    port: integer("The port."),
    proto: optional(oneOf(["tcp", "udp"], "The protocol."), "tcp"),
    timeout: optional(number("Seconds to wait."), 5),
    family: optional(oneOf(["ipv4", "ipv6"], "The kind of address to look the name up as.")),
  },
  async run({ host, port, proto, timeout, family }) {
    const signal = AbortSignal.timeout(Math.ceil(timeout * 1000));
    const where = `${host} on ${proto} port ${port}`;
    try {
      await { tcp, udp }[proto](host, port, Number(family?.at(-1) ?? 0), signal);
      return { result: true, comment: `Connected to ${where}` };
    } catch (error) {
      const why = signal.aborted ? `no answer in ${timeout} s` : (codeOf(error) ?? messageOf(error));
      return withStatus({ result: false, comment: `Cannot connect to ${where}: ${why}` }, 1);
    }
  },
});
