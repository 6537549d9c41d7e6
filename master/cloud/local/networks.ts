// A network is a bridge, and this machine is its gateway.
import ipaddr from "ipaddr.js";
import { CloudError } from "../provider.ts";
import { normaliseRange } from "../rules.ts";
import { type Backend, hasDevice, run } from "./backend.ts";
import type { Kept, Records } from "./records.ts";

const DEFAULT_RANGE = "10.213.0.0/24";

export const rangeOf = ({ spec }: Kept<"network">): [ipaddr.IPv4, number] =>
  ipaddr.IPv4.parseCIDR(spec.addresses ?? DEFAULT_RANGE);

/** The gateway is host 1. */
export function hostOf(network: Kept<"network">, number: number): string {
  const bytes = Buffer.from(rangeOf(network)[0].toByteArray());
  bytes.writeUInt32BE(bytes.readUInt32BE() + number);
  return bytes.join(".");
}

export function requireNetwork(records: Records, name: string): Kept<"network"> {
  const network = records.get("network", { name });
  if (!network) throw new CloudError(`There is no network ${name}. Declare it with cloud_network.present.`);
  return network;
}

/** A range that this machine reaches already would be cut off by the bridge. */
async function refuseOverlap(range: string, bridge: string): Promise<void> {
  const [address, bits] = ipaddr.IPv4.parseCIDR(range);
  const listed = await run(["ip", "-json", "-4", "route", "show", "table", "all"]);
  for (const { dst, dev } of JSON.parse(listed || "[]") as { dst: string; dev?: string }[]) {
    const other = dev !== bridge && normaliseRange(dst);
    if (!other) continue;
    const [otherAddress, otherBits] = ipaddr.IPv4.parseCIDR(other);
    if (address.match(otherAddress, Math.min(bits, otherBits))) {
      throw new CloudError(
        `${range} overlaps ${dst}, which this machine reaches through ${dev}. Choose other addresses.`,
      );
    }
  }
}

export function networks(records: Records): Backend<"network"> {
  const bridgeOf = ({ address }: Kept<"network">): string => records.deviceName("network", address.name);
  return {
    replaces: ["addresses"],
    async admit(kept) {
      const { addresses = DEFAULT_RANGE } = kept.spec;
      if (!ipaddr.IPv4.isValidCIDR(addresses) || rangeOf(kept)[1] > 30) {
        throw new CloudError(`A local network needs an IPv4 range of /30 or wider, not ${addresses}.`);
      }
      await refuseOverlap(addresses, bridgeOf(kept));
      return { ...kept, spec: { addresses } };
    },
    async realise(kept) {
      const bridge = bridgeOf(kept);
      // Without an address of its own, a bridge changes it as instances come and go.
      const hardware = `02${bridge.slice(-10).replace(/../g, ":$&")}`;
      if (!(await hasDevice(bridge))) await run(["ip", "link", "add", bridge, "address", hardware, "type", "bridge"]);
      await run(["ip", "link", "set", bridge, "up"]);
      await run(["ip", "address", "replace", `${hostOf(kept, 1)}/${rangeOf(kept)[1]}`, "dev", bridge]);
    },
    async observe(kept) {
      const [bridge, gateway] = [bridgeOf(kept), hostOf(kept, 1)];
      const shown = (await hasDevice(bridge)) ? await run(["ip", "-4", "address", "show", "dev", bridge, "up"]) : "";
      return { outputs: { addresses: kept.spec.addresses, gateway }, unfinished: !shown.includes(` ${gateway}/`) };
    },
    async dismantle(kept) {
      const { name } = kept.address;
      const user = [...records.all("instance"), ...records.all("firewall")].find(({ spec }) => spec.network === name);
      if (user) throw new CloudError(`The network ${name} is in use by ${user.address.name}.`);
      if (await hasDevice(bridgeOf(kept))) await run(["ip", "link", "delete", bridgeOf(kept)]);
    },
  };
}
