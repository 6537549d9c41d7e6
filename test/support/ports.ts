// Ports for test servers. They lie below the range that the kernel hands to outgoing connections, so nothing takes one
// while its server restarts, and each is claimed by an abstract socket, which the kernel frees when its process ends.
import net from "node:net";

const [FIRST, COUNT] = [20_000, 12_000];

const listen = (options: net.ListenOptions): Promise<net.Server | undefined> =>
  new Promise((resolve) => {
    const server = net.createServer().once("error", () => resolve(undefined));
    server.listen(options, () => resolve(server.unref()));
  });

/** A free port that no other test is given for as long as this process lives. */
export async function claimPort(): Promise<number> {
  const start = Math.floor(Math.random() * COUNT);
  for (let i = 0; i < COUNT; i++) {
    const port = FIRST + ((start + i) % COUNT);
    const probe = (await listen({ path: `\0saltern-test-port-${port}` })) && (await listen({ port, host: "0.0.0.0" }));
    if (!probe) continue;
    await new Promise((resolve) => probe.close(resolve));
    return port;
  }
  throw new Error("There is no free port.");
}
