import { OptionGroup } from "../../../shared/config/config.ts";
import { optional, text } from "../../../shared/functions/args.ts";

export const haproxyOptions = new OptionGroup("HAProxy", ["minion", "master"], {
  "haproxy.socket": optional(text("The admin socket: a path, or host:port. Default /var/run/haproxy.sock.")),
});
