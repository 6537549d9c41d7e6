// EC2's lists, each read to its end.
import type {
  Image,
  Instance,
  InternetGateway,
  RouteTable,
  SecurityGroup,
  Subnet,
  Volume,
  Vpc,
} from "@aws-sdk/client-ec2";
import { CloudError } from "../provider.ts";
import type { Aws, Filters } from "./api.ts";
import { literal, tagOf, theOnly } from "./tags.ts";

type List<T> = (api: Aws, filters: Filters) => Promise<T[]>;

export const vpcs: List<Vpc> = (api, filters) =>
  api.describe(
    (input) => api.ec2.describeVpcs(input),
    (page) => page.Vpcs,
    filters,
  );

export const subnets: List<Subnet> = (api, filters) =>
  api.describe(
    (input) => api.ec2.describeSubnets(input),
    (page) => page.Subnets,
    filters,
  );

export const gateways: List<InternetGateway> = (api, filters) =>
  api.describe(
    (input) => api.ec2.describeInternetGateways(input),
    (page) => page.InternetGateways,
    filters,
  );

export const routeTables: List<RouteTable> = (api, filters) =>
  api.describe(
    (input) => api.ec2.describeRouteTables(input),
    (page) => page.RouteTables,
    filters,
  );

export const groups: List<SecurityGroup> = (api, filters) =>
  api.describe(
    (input) => api.ec2.describeSecurityGroups(input),
    (page) => page.SecurityGroups,
    filters,
  );

export const images: List<Image> = (api, filters) =>
  api.describe(
    (input) => api.ec2.describeImages({ ...input, IncludeDeprecated: true }),
    (page) => page.Images,
    filters,
  );

export const volumes: List<Volume> = async (api, filters) => {
  const all = await api.describe(
    (input) => api.ec2.describeVolumes(input),
    (page) => page.Volumes,
    filters,
  );
  return all.filter(({ State }) => State !== "deleting" && State !== "deleted");
};

/** EC2 goes on listing a terminated instance for about an hour. */
export const machines: List<Instance> = async (api, filters) => {
  const all = await api.describe(
    (input) => api.ec2.describeInstances(input),
    (page) => page.Reservations,
    filters,
  );
  return all.flatMap(({ Instances = [] }) => Instances).filter(({ State }) => State?.Name !== "terminated");
};

export const vpcName = (vpc: Vpc | undefined): string | undefined =>
  tagOf(vpc, "Name") ?? (vpc?.IsDefault ? "default" : vpc?.VpcId);

export async function findVpc(api: Aws, name: string): Promise<Vpc | undefined> {
  const byId = /^vpc-[0-9a-f]{8,}$/.test(name);
  const named = await vpcs(api, byId ? { "vpc-id": name } : { "tag:Name": literal(name) });
  if (!named.length && name === "default") return (await vpcs(api, { "is-default": "true" }))[0];
  return theOnly(`'${name}'`, named, (vpc) => vpc.VpcId);
}

export async function vpcIdOf(api: Aws, name: string): Promise<string> {
  const id = (await findVpc(api, name))?.VpcId;
  if (!id) throw new CloudError(`There is no network '${name}' in this region.`);
  return id;
}

export const networkName = async (api: Aws, id: string | undefined): Promise<string> =>
  (id && vpcName((await vpcs(api, { "vpc-id": id }))[0])) ?? "";

/** A network may be given by its id or as `default`, and is found under its name. */
export async function comparableNetwork(api: Aws, name: string): Promise<string> {
  return /^(default$|vpc-)/.test(name) ? (vpcName(await findVpc(api, name)) ?? name) : name;
}
