// A datagram socket such as systemd gives a unit of Type=notify. Node has none, so Perl holds it.

import { until } from "./scratch.ts";
import type { Site } from "./site.ts";

const RECEIVE = `use Socket; $| = 1; socket(S, AF_UNIX, SOCK_DGRAM, 0) && bind(S, pack_sockaddr_un($ARGV[0])) or die $!;
print "\\n"; while (defined recv(S, $_, 4096, 0)) { tr/\\n/ /; print "$_\\n" unless /^BARRIER/ }`;

/** `messages` gives one line for each datagram so far. The socket ends with the site. */
export async function notifySocket(site: Site, name: string) {
  site.write("receive.pl", RECEIVE);
  const file = site.path(`${name}.notify`);
  await site.ok(`perl receive.pl ${file} >${name}.told 2>&1 &`);
  await until("the socket", () => site.read(`${name}.told`) === "\n");
  const messages = () => site.read(`${name}.told`).split("\n").filter(Boolean);
  const states = () => messages().flatMap((line) => /\b(READY|RELOADING|STOPPING)=1/.exec(line)?.[1] ?? []);
  return { file, messages, states };
}
