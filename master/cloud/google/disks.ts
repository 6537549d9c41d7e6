import { type Address, CloudError, type Found, type Resources } from "../provider.ts";
import { insistGrowth, insistOurs, isLabelled, waitFor } from "../remote/common.ts";
import { type Google, lastPart } from "./api.ts";
import type { compute_v1 } from "./google.sdk.ts";
import { comparableImage, imagePath, withoutHost } from "./images.ts";

type Disk = compute_v1.Schema$Disk;

const typeName = (type: string): string => (["ssd", "standard", "balanced"].includes(type) ? `pd-${type}` : type);

export const diskTypePath = (zone: string, type: string | undefined): string | undefined =>
  type && `zones/${zone}/diskTypes/${typeName(type)}`;

export const getDisk = (api: Google, zone: string, disk: string): Promise<Disk | undefined> =>
  api.get(() => api.compute.disks.get({ project: api.project, zone, disk }));

export function resizeDisk(api: Google, zone: string, disk: string, size: number | undefined): Promise<void> {
  const requestBody = { sizeGb: String(size) };
  return api.write((requestId) =>
    api.compute.disks.resize({ project: api.project, zone, disk, requestId, requestBody }),
  );
}

function foundOf(disk: Disk): Found<"disk"> {
  const size = Number(disk.sizeGb);
  return {
    id: disk.id ?? "",
    address: { name: disk.name ?? "", zone: lastPart(disk.zone) },
    spec: { size, type: lastPart(disk.type), image: withoutHost(disk.sourceImage) },
    labels: disk.labels ?? {},
    outputs: { size },
    unfinished: disk.status === "CREATING",
  };
}

export function disks(api: Google): Resources<"disk"> {
  const { compute, project } = api;
  const where = (address: Address): { project: string; zone: string; disk: string } => ({
    project,
    zone: api.zoneOf(address),
    disk: address.name,
  });
  const get = (address: Address): Promise<Disk | undefined> => getDisk(api, api.zoneOf(address), address.name);

  const ready = (address: Address): Promise<Found<"disk">> =>
    waitFor(`the disk ${address.name}`, async () => {
      const disk = await get(address);
      if (!disk || disk.status === "FAILED") throw new CloudError(`The disk '${address.name}' failed, or is gone.`);
      return disk.status !== "CREATING" && foundOf(disk);
    });

  return {
    replaces: ["type", "image"],
    async normalise(wanted, found) {
      const image = await comparableImage(api, wanted.image, found?.spec.image);
      return { ...wanted, type: wanted.type && typeName(wanted.type), image };
    },
    async find(address) {
      const disk = await get(address);
      return disk && foundOf(disk);
    },
    async list() {
      const all = await api.list(
        (pageToken) => compute.disks.aggregatedList({ project, pageToken }),
        (page) => Object.values(page.items ?? {}).flatMap((scope) => scope.disks ?? []),
      );
      return all.map(foundOf).filter(isLabelled);
    },
    async create({ address, spec, labels, token }) {
      const [zone, size] = [api.zoneOf(address), spec.size ?? (spec.image ? undefined : api.settings.disk_size)];
      const requestBody = {
        ...{ name: address.name, labels, sizeGb: size?.toString() },
        ...{ type: diskTypePath(zone, spec.type), sourceImage: imagePath(api, spec.image) },
      };
      await api.insert((requestId) => compute.disks.insert({ project, zone, requestId, requestBody }), token);
      const found = await ready(address);
      insistOurs(`The disk '${address.name}'`, found.labels, labels);
      return found;
    },
    async update({ address, spec }, { size }) {
      insistGrowth(address.name, spec.size, size);
      await resizeDisk(api, api.zoneOf(address), address.name, size);
      return ready(address);
    },
    async label({ address }, labels) {
      const { zone, disk: resource } = where(address);
      const requestBody = { labels, labelFingerprint: (await get(address))?.labelFingerprint };
      await api.write((requestId) => compute.disks.setLabels({ project, zone, resource, requestId, requestBody }));
    },
    delete: ({ address }) => api.remove((requestId) => compute.disks.delete({ ...where(address), requestId })),
  };
}
