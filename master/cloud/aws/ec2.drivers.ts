import { defineDriver } from "../provider.ts";
import { dnsRecords } from "../remote/records.ts";
import { connectAws } from "./api.ts";
import { disks } from "./disks.ts";
import { firewalls } from "./firewalls.ts";
import { instances } from "./instances.ts";
import { networks } from "./networks.ts";
import { route53 } from "./route53.ts";
import { SETTINGS } from "./settings.ts";

export const driver = defineDriver({
  summary: "Amazon EC2 and Route 53.",
  args: SETTINGS,
  aliases: { location: "region", availability_zone: "zone" },
  // Route 53 allows an account five, and EC2 about as many writes.
  requestsPerSecond: 5,
  account: ({ id, aws_profile, endpoint }) => [id, aws_profile, endpoint].join(),
  async connect(connection) {
    const api = await connectAws(connection);
    return {
      network: networks(api),
      firewall: firewalls(api),
      disk: disks(api),
      instance: instances(api),
      dns: dnsRecords(route53(api), api.settings.dns_zone),
    };
  },
});
