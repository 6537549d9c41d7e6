import { OptionGroup } from "../../shared/config/config.ts";
import { dict, flag, number, optional, secret, text } from "../../shared/functions/args.ts";

export const proxyOptions = new OptionGroup("Proxy minions", ["minion"], {
  proxyid: optional(text("The proxy's id. Only `--proxyid` sets it.")),
  proxy: optional(secret(dict("The device's `proxytype` and settings, in place of the pillar's `proxy`."))),
  proxy_merge_pillar_in_opts: optional(flag("Merge the pillar's `proxy` over the option `proxy`."), false),
  proxy_grains_timeout: optional(number("How many seconds a proxy that starts waits for its device's grains."), 60),
});
