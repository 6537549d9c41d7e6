// A network is a VPC with one subnet over all of its addresses, and a route to the internet.
import type { RouteTable, Vpc } from "@aws-sdk/client-ec2";
import ipaddr from "ipaddr.js";
import { CloudError, type Creation, type Found, OWNER_LABEL, type Resources } from "../provider.ts";
import { insistOurs, isLabelled, waitFor } from "../remote/common.ts";
import { type Aws, NOT_FOUND } from "./api.ts";
import { findVpc, gateways, groups, machines, routeTables, subnets, vpcName, vpcs } from "./describe.ts";
import { isHelperGroup } from "./membership.ts";
import { labelsOf, relabel, tagging } from "./tags.ts";

const EVERYWHERE = "0.0.0.0/0";
/** Finds a gateway that is not attached yet, or no longer. */
const VPC_TAG = "saltern:vpc";

const mainTable = async (api: Aws, id: string): Promise<RouteTable | undefined> =>
  (await routeTables(api, { "vpc-id": id, "association.main": "true" }))[0];

function gatewayAddress(range: string): string {
  const bytes = ipaddr.IPv4.networkAddressFromCIDR(range).toByteArray();
  return bytes.with(3, (bytes[3] ?? 0) + 1).join(".");
}

async function foundOf(api: Aws, vpc: Vpc): Promise<Found<"network">> {
  const [id = "", addresses, labels] = [vpc.VpcId, vpc.CidrBlock, labelsOf(vpc)];
  // The route is the last thing that a creation makes.
  const hasRoute = async (): Promise<boolean | undefined> =>
    (await mainTable(api, id))?.Routes?.some((route) => route.DestinationCidrBlock === EVERYWHERE);
  return {
    ...{ id, address: { name: vpcName(vpc) ?? id }, spec: { addresses }, labels },
    outputs: { addresses, gateway: addresses && gatewayAddress(addresses) },
    unfinished: isLabelled({ labels }) && !(await hasRoute()),
  };
}

async function furnish(
  api: Aws,
  { VpcId = "", CidrBlock }: Vpc,
  { address, labels }: Creation<"network">,
): Promise<void> {
  const [{ ec2 }, AvailabilityZone] = [api, await api.zoneOf(address)];
  const subnet = { VpcId, CidrBlock, AvailabilityZone, TagSpecifications: tagging("subnet", address.name, labels) };
  await api.once(
    async () => (await subnets(api, { "vpc-id": VpcId }))[0],
    async () => (await ec2.createSubnet(subnet)).Subnet,
  );
  const TagSpecifications = tagging("internet-gateway", address.name, { ...labels, [VPC_TAG]: VpcId });
  const { InternetGatewayId } = await api.once(
    async () => (await gateways(api, { [`tag:${VPC_TAG}`]: VpcId }))[0],
    async () => (await ec2.createInternetGateway({ TagSpecifications })).InternetGateway,
  );
  const leniency = { passing: NOT_FOUND, harmless: /^(Resource.AlreadyAssociated|RouteAlreadyExists)$/ };
  await api.change(() => ec2.attachInternetGateway({ InternetGatewayId, VpcId }), leniency);
  const { RouteTableId } = await waitFor(`the route table of ${VpcId}`, () => mainTable(api, VpcId));
  const route = { RouteTableId, DestinationCidrBlock: EVERYWHERE, GatewayId: InternetGatewayId };
  await api.change(() => ec2.createRoute(route), leniency);
}

/** A network that is in use is refused before any part of it is taken away. */
async function remove(api: Aws, { id: VpcId, address }: Found<"network">): Promise<void> {
  const [{ ec2 }, within] = [api, { "vpc-id": VpcId }];
  const all = (await groups(api, within)).filter((group) => group.GroupName !== "default");
  const users = [
    ...(await machines(api, within)).map((instance) => instance.InstanceId),
    ...all.filter((group) => !isHelperGroup(group)).map((group) => group.GroupName),
  ];
  if (users.length) throw new CloudError(`The network '${address.name}' is still used by ${users.join(", ")}.`);
  const leniency = { passing: /^DependencyViolation$/, harmless: /\.(NotFound|NotAttached)$/ };
  for (const { GroupId } of all) await api.change(() => ec2.deleteSecurityGroup({ GroupId }), leniency);
  for (const { SubnetId } of await subnets(api, within))
    await api.change(() => ec2.deleteSubnet({ SubnetId }), leniency);
  for (const { InternetGatewayId } of await gateways(api, { "attachment.vpc-id": VpcId })) {
    await api.change(() => ec2.detachInternetGateway({ InternetGatewayId, VpcId }), leniency);
  }
  for (const { InternetGatewayId } of await gateways(api, { [`tag:${VPC_TAG}`]: VpcId })) {
    await api.change(() => ec2.deleteInternetGateway({ InternetGatewayId }), leniency);
  }
  await api.change(() => ec2.deleteVpc({ VpcId }), leniency);
}

export function networks(api: Aws): Resources<"network"> {
  return {
    replaces: ["addresses"],
    normalise(wanted) {
      const bits = Number(wanted.addresses?.split("/")[1] ?? 16);
      if (bits >= 16 && bits <= 28) return wanted;
      throw new CloudError(`A network at AWS has a range from /16 to /28, which ${wanted.addresses} is not.`);
    },
    async find({ name }) {
      const vpc = await findVpc(api, name);
      return vpc && foundOf(api, vpc);
    },
    list: async () => Promise.all((await vpcs(api, { "tag-key": OWNER_LABEL })).map((vpc) => foundOf(api, vpc))),
    async create(creation) {
      const { address, spec, labels } = creation;
      const request = {
        CidrBlock: spec.addresses ?? "10.0.0.0/16",
        TagSpecifications: tagging("vpc", address.name, labels),
      };
      const vpc = await api.once(
        () => findVpc(api, address.name),
        async () => (await api.ec2.createVpc(request)).Vpc,
      );
      insistOurs(`The network '${address.name}'`, labelsOf(vpc), labels);
      await furnish(api, vpc, creation);
      return { ...(await foundOf(api, vpc)), unfinished: false };
    },
    update: async (found) => found,
    label: (found, labels) => relabel(api, found, labels),
    delete: (found) => remove(api, found),
  };
}
