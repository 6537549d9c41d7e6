// `minion proxy`, and `master proxy`, which differs in the types that it has.
import { DAEMON_FLAGS } from "../../shared/cli/background.ts";
import { type Command, defineCommand, ExitError, refused, USAGE, valued } from "../../shared/cli/command.ts";
import { toDict } from "../../shared/values/value.ts";

const PROXY_FLAGS = {
  proxyid: valued("--proxyid <id>", "The proxy's minion id"),
  ...DAEMON_FLAGS,
  disableKeepalive: refused("--disable-keepalive", "A proxy never starts itself again: that is its unit's job."),
};

export const proxyCommand = (naming: Pick<Command, "saltName" | "summary">, prepare?: () => Promise<void>): Command =>
  defineCommand({
    name: "proxy",
    ...naming,
    daemon: true,
    flags: PROXY_FLAGS,
    examples: ["--proxyid switch1 -l info"],
    async run(invocation) {
      const { proxyid } = invocation.flags;
      if (!proxyid) throw new ExitError(`Name the proxy, as in: ${invocation.name} --proxyid switch1`, USAGE);
      await prepare?.();
      const { serve } = await import("../cli/serve.ts");
      await serve({ ...invocation, load: (more) => invocation.load(toDict(more).set("proxyid", proxyid)) });
    },
  });
