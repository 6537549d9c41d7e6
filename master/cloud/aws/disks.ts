import type { Volume, VolumeType } from "@aws-sdk/client-ec2";
import { type Address, CloudError, type Found, OWNER_LABEL, type Resources } from "../provider.ts";
import { insistGrowth, insistOurs, waitFor } from "../remote/common.ts";
import { type Aws, NOT_FOUND } from "./api.ts";
import { volumes } from "./describe.ts";
import { comparableImage, resolveImage, rootOf } from "./images.ts";
import { labelsOf, literal, relabel, tagging, tagOf, theOnly } from "./tags.ts";

/** A volume knows its snapshot, but not the image that the snapshot was of. */
const IMAGE_TAG = "saltern:image";

/** EC2 refuses a type that it does not know. */
export const volumeType = (type: string | undefined): VolumeType | undefined =>
  (type === "ssd" ? "gp3" : type) as VolumeType | undefined;

export const volumeName = (volume: Volume): string => tagOf(volume, "Name") ?? volume.VolumeId ?? "";

export async function findVolume(api: Aws, { name, zone }: Address): Promise<Volume | undefined> {
  const all = await volumes(api, { "tag:Name": literal(name), "availability-zone": zone });
  return theOnly(`'${name}'`, all, (volume) => volume.VolumeId);
}

export const awaitVolume = (api: Aws, id: string | undefined, isReady: (volume: Volume) => boolean): Promise<Volume> =>
  waitFor(`the disk ${id}`, async () => {
    const [volume] = await volumes(api, { "volume-id": id });
    if (volume?.State === "error") throw new CloudError(`AWS reports that the disk ${id} has failed.`);
    return volume && isReady(volume) && volume;
  });

export async function modifyVolume(api: Aws, VolumeId: string, Size?: number, type?: VolumeType): Promise<Volume> {
  await api.change(() => api.ec2.modifyVolume({ VolumeId, Size, VolumeType: type }));
  return awaitVolume(
    api,
    VolumeId,
    (now) => now.Size === (Size ?? now.Size) && now.VolumeType === (type ?? now.VolumeType),
  );
}

const foundOf = (volume: Volume): Found<"disk"> => ({
  id: volume.VolumeId ?? "",
  address: { name: volumeName(volume), zone: volume.AvailabilityZone },
  spec: { size: volume.Size, type: volume.VolumeType, image: tagOf(volume, IMAGE_TAG) },
  labels: labelsOf(volume),
  outputs: { size: volume.Size },
  unfinished: volume.State === "creating",
});

export function disks(api: Aws): Resources<"disk"> {
  return {
    replaces: ["image"],
    async normalise(wanted, found) {
      const image = await comparableImage(api, wanted.image, found?.spec.image);
      return { ...wanted, type: volumeType(wanted.type), image };
    },
    async find(address) {
      const volume = await findVolume(api, address);
      return volume && foundOf(volume);
    },
    list: async () => (await volumes(api, { "tag-key": OWNER_LABEL })).map(foundOf),
    async create({ address, spec, labels, token }) {
      const image = spec.image ? await resolveImage(api, spec.image) : undefined;
      const request = {
        ...{ ClientToken: token, AvailabilityZone: await api.zoneOf(address), VolumeType: volumeType(spec.type) },
        Size: spec.size ?? (image ? undefined : api.settings.disk_size),
        SnapshotId: image && rootOf(image)?.SnapshotId,
        TagSpecifications: tagging("volume", address.name, { ...labels, ...(image && { [IMAGE_TAG]: image.ImageId }) }),
      };
      const { VolumeId } = await api.once(
        () => findVolume(api, address),
        () => api.ec2.createVolume(request),
      );
      const found = foundOf(await awaitVolume(api, VolumeId, (volume) => volume.State !== "creating"));
      insistOurs(`The disk '${address.name}'`, found.labels, labels);
      return found;
    },
    async update({ id, address, spec }, { size, type }) {
      insistGrowth(address.name, spec.size, size);
      return foundOf(await modifyVolume(api, id, size, volumeType(type)));
    },
    label: (found, labels) => relabel(api, found, labels),
    delete: ({ id }) => api.change(() => api.ec2.deleteVolume({ VolumeId: id }), { harmless: NOT_FOUND }),
  };
}
