import { defineDriver } from "../provider.ts";
import { dnsRecords } from "../remote/records.ts";
import { connectGoogle } from "./api.ts";
import { disks } from "./disks.ts";
import { cloudDns } from "./dns.ts";
import { firewalls } from "./firewalls.ts";
import { instances } from "./instances.ts";
import { networks } from "./networks.ts";
import { projectOf, SETTINGS } from "./settings.ts";

export const driver = defineDriver({
  summary: "Google Compute Engine and Cloud DNS.",
  args: SETTINGS,
  aliases: { location: "zone" },
  requestsPerSecond: 20,
  account: projectOf,
  async connect(connection) {
    const api = await connectGoogle(connection);
    return {
      network: networks(api),
      firewall: firewalls(api),
      disk: disks(api),
      instance: instances(api),
      dns: dnsRecords(cloudDns(api), api.settings.dns_zone),
    };
  },
});
