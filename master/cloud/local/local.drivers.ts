import path from "node:path";
import { ownFolder } from "../../../shared/config/config.ts";
import { optional, text } from "../../../shared/functions/args.ts";
import { which } from "../../../shared/host/exec.ts";
import { CloudError, defineDriver } from "../provider.ts";
import { localResources } from "./backend.ts";
import { firewalls } from "./firewalls.ts";
import { instances } from "./instances.ts";
import { networks } from "./networks.ts";
import { Records } from "./records.ts";
import { disks, dns } from "./storage.ts";

const PACKAGES = { ip: "iproute2", nft: "nftables", nsenter: "util-linux" };

export const driver = defineDriver({
  summary: "Network namespaces, bridges and nftables rules on the master's own machine. It needs root, and no account.",
  args: { dns_zone: optional(text("The zone of the DNS records that name none."), "local.test") },
  requestsPerSecond: 1000,
  account: () => "",
  connect({ name, settings, config }) {
    if (process.getuid?.() !== 0) throw new CloudError("The local provider needs root, to make network namespaces.");
    const missing = Object.entries(PACKAGES).find(([program]) => !which(program));
    if (missing) throw new CloudError(`The local provider needs the program '${missing[0]}'. Install ${missing[1]}.`);
    const records = new Records(path.join(ownFolder(config, "data"), "cloud", name.replace(/\W/g, "-")));
    return {
      startsMinions: true,
      network: localResources("network", records, networks(records)),
      firewall: localResources("firewall", records, firewalls(records)),
      disk: localResources("disk", records, disks(records)),
      instance: localResources("instance", records, instances(records, config)),
      dns: localResources("dns", records, dns(records, settings.dns_zone)),
    };
  },
});
