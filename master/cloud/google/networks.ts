// Google no longer makes a network with a range of its own, so `addresses` is a subnet that bears the network's name.
import { CloudError, type Found, type Resources } from "../provider.ts";
import { decodeLabels, encodeLabels, insistOurs, isLabelled, waitFor } from "../remote/common.ts";
import { derivedId, type Google, lastPart, regionOf } from "./api.ts";
import type { compute_v1 } from "./google.sdk.ts";

type Network = compute_v1.Schema$Network;

export const networkPath = (api: Google, name: string): string => `projects/${api.project}/global/networks/${name}`;

export const subnetsOf = (network: Network | undefined): { region: string; subnetwork: string }[] =>
  (network?.subnetworks ?? []).map((url) => ({ region: url.split("/").at(-3) ?? "", subnetwork: lastPart(url) }));

export const getNetwork = (api: Google, network: string): Promise<Network | undefined> =>
  api.get(() => api.compute.networks.get({ project: api.project, network }));

export function networks(api: Google): Resources<"network"> {
  const { compute, project } = api;
  const ownSubnet = (network: Network | undefined): ReturnType<typeof subnetsOf>[number] | undefined =>
    network?.autoCreateSubnetworks ? undefined : subnetsOf(network).find((one) => one.subnetwork === network?.name);

  async function foundOf(network: Network): Promise<Found<"network">> {
    const place = ownSubnet(network);
    const subnet = place && (await api.get(() => compute.subnetworks.get({ project, ...place })));
    const addresses = subnet?.ipCidrRange ?? network.IPv4Range ?? undefined;
    const labels = decodeLabels(network.description);
    return {
      ...{ id: network.id ?? "", address: { name: network.name ?? "" }, spec: { addresses }, labels },
      outputs: { addresses, gateway: subnet?.gatewayAddress ?? network.gatewayIPv4 ?? undefined },
      unfinished: isLabelled({ labels }) && !network.autoCreateSubnetworks && !network.subnetworks?.length,
    };
  }

  async function find({ name }: { name: string }): Promise<Found<"network"> | undefined> {
    const network = await getNetwork(api, name);
    return network && foundOf(network);
  }

  return {
    replaces: ["addresses"],
    find,
    async list() {
      const all = await api.list(
        (pageToken) => compute.networks.list({ project, pageToken }),
        (page) => page.items,
      );
      return Promise.all(all.filter((one) => isLabelled({ labels: decodeLabels(one.description) })).map(foundOf));
    },
    async create({ address, spec: { addresses }, labels, token }) {
      const [name, description] = [address.name, encodeLabels(labels)];
      const region = addresses && regionOf(api.zoneOf(address));
      const requestBody = { name, description, autoCreateSubnetworks: !addresses };
      await api.insert((requestId) => compute.networks.insert({ project, requestId, requestBody }), token);
      const made = await waitFor(`the network ${name}`, () => find(address));
      insistOurs(`The network '${name}'`, made.labels, labels);
      if (!region || made.spec.addresses) return made;
      const subnet = { name, description, network: networkPath(api, name), ipCidrRange: addresses };
      await api.write(
        (requestId) => compute.subnetworks.insert({ project, region, requestId, requestBody: subnet }),
        derivedId(token, "subnet"),
      );
      return waitFor(`the network ${name}`, () => find(address));
    },
    update: async (found) => found,
    async label({ address }) {
      throw new CloudError(`Google cannot change the labels of the network '${address.name}' once it is made.`);
    },
    async delete({ address: { name } }) {
      const place = ownSubnet(await getNetwork(api, name));
      if (place) await api.remove((requestId) => compute.subnetworks.delete({ project, ...place, requestId }));
      await api.remove((requestId) => compute.networks.delete({ project, network: name, requestId }));
    },
  };
}
