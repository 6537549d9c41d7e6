// The request that makes an instance.
import { flag, mapOf, optional, text } from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import { CloudError, type Creation } from "../provider.ts";
import { type Google, regionOf } from "./api.ts";
import { diskTypePath, getDisk } from "./disks.ts";
import type { compute_v1 } from "./google.sdk.ts";
import { comparableImage, imagePath, withoutHost } from "./images.ts";
import { getNetwork, networkPath, subnetsOf } from "./networks.ts";

const OPTIONS = {
  args: {
    external_ip: optional(text("`ephemeral`, a reserved address, or False for none."), "ephemeral"),
    subnetwork: optional(text("The subnet, where the network has several in the region.")),
    disk_type: optional(text("The boot disk's type.")),
    metadata: optional(mapOf(text(), "Metadata, such as `ssh-keys`.")),
    preemptible: optional(flag("Whether Google may stop it at any time."), false),
  },
  aliases: { ex_disk_type: "disk_type" },
};

export const diskPath = (api: Google, zone: string, disk: string): string =>
  `projects/${api.project}/zones/${zone}/disks/${disk}`;

export const machineTypePath = (zone: string, type = "e2-small"): string => `zones/${zone}/machineTypes/${type}`;

async function subnetPath(api: Google, name: string, zone: string, chosen?: string): Promise<string | undefined> {
  const [network, region] = [await getNetwork(api, name), regionOf(zone)];
  if (!network) throw new CloudError(`There is no network '${name}' in the project ${api.project}.`);
  if (network.IPv4Range) return undefined;
  const near = subnetsOf(network).flatMap((one) => (one.region === region ? [one.subnetwork] : []));
  const subnet = chosen ?? (near.length === 1 ? near[0] : near.find((one) => one === name));
  if (subnet) return `projects/${api.project}/regions/${region}/subnetworks/${subnet}`;
  if (near.length) throw new CloudError(`Say which subnet of '${name}' with 'subnetwork:': ${near.join(", ")}.`);
  throw new CloudError(`The network '${name}' has no addresses in ${region}. Use a zone in its provider's region.`);
}

/** A boot disk that outlived its instance is used again, unless it holds another image than the one asked for. */
async function bootDisk(
  api: Google,
  { address, spec, labels }: Creation<"instance">,
  type: string | undefined,
): Promise<compute_v1.Schema$AttachedDisk> {
  const [zone, diskName] = [api.zoneOf(address), spec.disk_name ?? address.name];
  const boot = { boot: true, autoDelete: spec.delete_disk ?? false };
  const kept = await getDisk(api, zone, diskName);
  if (kept) {
    const has = withoutHost(kept.sourceImage);
    if (!spec.image || (await comparableImage(api, spec.image, has)) === has) {
      return { ...boot, source: diskPath(api, zone, diskName) };
    }
    throw new CloudError(`The disk '${diskName}' exists and is not of ${spec.image}. Delete it, or set 'disk_name'.`);
  }
  if (!spec.image) throw new CloudError(`The instance '${address.name}' needs an image, or a disk '${diskName}'.`);
  const source = { sourceImage: imagePath(api, spec.image), diskSizeGb: spec.disk_size?.toString() };
  return { ...boot, initializeParams: { diskName, labels, diskType: diskTypePath(zone, type), ...source } };
}

function accessConfigs(externalIp: string): compute_v1.Schema$AccessConfig[] {
  if (/^(none|false)$/i.test(externalIp)) return [];
  return [{ type: "ONE_TO_ONE_NAT", natIP: /^(ephemeral|true)$/i.test(externalIp) ? undefined : externalIp }];
}

export async function instanceRequest(
  api: Google,
  creation: Creation<"instance">,
): Promise<compute_v1.Schema$Instance> {
  const { address, spec, labels, enrolment } = creation;
  const given = new Map(creation.options);
  // Salt's word for no address is None, which would otherwise mean the default.
  if (given.get("external_ip") === null) given.set("external_ip", false);
  const options = bind("An instance at Google", OPTIONS, [], given);
  const [zone, network, metadata] = [api.zoneOf(address), spec.network ?? "default", new Map(options.metadata)];
  if (enrolment && metadata.has("startup-script")) {
    throw new CloudError("The metadata 'startup-script' is needed to enrol the minion. Give your own as 'user-data'.");
  }
  if (enrolment) metadata.set("startup-script", enrolment.script);
  const subnetwork = await subnetPath(api, network, zone, options.subnetwork);
  const further = (spec.disks ?? []).map((disk) => ({ source: diskPath(api, zone, disk), deviceName: disk }));
  return {
    ...{ name: address.name, labels, machineType: machineTypePath(zone, spec.type) },
    tags: { items: [...(spec.tags ?? [])] },
    disks: [await bootDisk(api, creation, options.disk_type), ...further],
    networkInterfaces: [
      { network: networkPath(api, network), subnetwork, accessConfigs: accessConfigs(options.external_ip) },
    ],
    metadata: { items: [...metadata].map(([key, value]) => ({ key, value })) },
    scheduling: { preemptible: options.preemptible },
  };
}
