// The request that makes an instance.
import type { _InstanceType, RunInstancesRequest } from "@aws-sdk/client-ec2";
import { flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import { CloudError, type Creation } from "../provider.ts";
import type { Aws } from "./api.ts";
import { groups, subnets, vpcIdOf } from "./describe.ts";
import { findVolume, volumeType } from "./disks.ts";
import { resolveImage, rootOf } from "./images.ts";
import { groupsFor, helperGroup } from "./membership.ts";
import { joinWords, tagging, WORDS_TAG } from "./tags.ts";

const OPTIONS = {
  args: {
    external_ip: optional(flag("Whether it gets a public address."), true),
    subnetid: optional(text("The id of its subnet, which also decides its network.")),
    securitygroupid: optional(listOf(text(), "The ids of further security groups."), []),
    keyname: optional(text("The key pair for SSH.")),
    iam_profile: optional(text("The name or ARN of its instance profile.")),
    disk_type: optional(text("The boot disk's type.")),
  },
};

async function chooseSubnet(api: Aws, { address, spec }: Creation<"instance">, id?: string): Promise<[string, string]> {
  const network = spec.network ?? (id ? undefined : "default");
  const all = await subnets(api, { "vpc-id": network && (await vpcIdOf(api, network)), "subnet-id": id });
  all.sort((a, b) => `${a.AvailabilityZone}${a.SubnetId}`.localeCompare(`${b.AvailabilityZone}${b.SubnetId}`));
  const near = all.find((one) => one.AvailabilityZone === (address.zone ?? api.settings.zone));
  const { VpcId, SubnetId } = near ?? (address.zone ? undefined : all[0]) ?? {};
  if (VpcId && SubnetId) return [VpcId, SubnetId];
  const zones = all.map((one) => one.AvailabilityZone).join(", ") || "no zone";
  throw new CloudError(`There is no subnet for '${address.name}': ${id ?? `the network '${network}'`} is in ${zones}.`);
}

export async function instanceRequest(api: Aws, creation: Creation<"instance">): Promise<RunInstancesRequest> {
  const { address, spec, labels, token, enrolment } = creation;
  const options = bind("An instance at AWS", OPTIONS, [], creation.options ?? new Map());
  if (!spec.image) throw new CloudError(`The instance '${address.name}' needs an image.`);
  const [image, diskName] = [await resolveImage(api, spec.image), spec.disk_name ?? address.name];
  if (spec.disk_name && (await findVolume(api, { name: diskName }))) {
    throw new CloudError(`The disk '${diskName}' exists, and EC2 cannot boot from it. Delete it, or set 'disk_name'.`);
  }
  const [vpc, SubnetId] = await chooseSubnet(api, creation, options.subnetid);
  const base = await helperGroup(api, vpc);
  const chosen = groupsFor(await groups(api, { "vpc-id": vpc }), spec.tags ?? []);
  const Groups = [...new Set([base, ...chosen, ...options.securitygroupid])].sort();
  const Ebs = {
    ...{ VolumeSize: spec.disk_size ?? rootOf(image)?.VolumeSize, VolumeType: volumeType(options.disk_type) },
    DeleteOnTermination: spec.delete_disk ?? false,
  };
  const profile = options.iam_profile;
  return {
    ...{ ClientToken: token, MinCount: 1, MaxCount: 1, ImageId: image.ImageId, KeyName: options.keyname },
    InstanceType: (spec.type ?? "t3.small") as _InstanceType,
    NetworkInterfaces: [{ DeviceIndex: 0, SubnetId, Groups, AssociatePublicIpAddress: options.external_ip }],
    BlockDeviceMappings: [{ DeviceName: image.RootDeviceName, Ebs }],
    IamInstanceProfile: profile ? { [profile.startsWith("arn:") ? "Arn" : "Name"]: profile } : undefined,
    UserData: enrolment && Buffer.from(enrolment.script).toString("base64"),
    TagSpecifications: [
      ...tagging("instance", address.name, { ...labels, [WORDS_TAG]: joinWords(spec.tags) }),
      ...tagging("volume", diskName, labels),
    ],
  };
}
