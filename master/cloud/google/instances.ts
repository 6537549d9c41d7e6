import { type Address, CloudError, type Field, type Found, type Resources, type Specs } from "../provider.ts";
import { insistGrowth, insistOurs, isLabelled, waitFor, without } from "../remote/common.ts";
import { type Google, lastPart } from "./api.ts";
import { getDisk, resizeDisk } from "./disks.ts";
import type { compute_v1 } from "./google.sdk.ts";
import { comparableImage, withoutHost } from "./images.ts";
import { diskPath, instanceRequest, machineTypePath } from "./instance-request.ts";

type Instance = compute_v1.Schema$Instance;
type Attached = compute_v1.Schema$AttachedDisk;

const isStarting = ({ status }: Instance): boolean => ["PENDING", "PROVISIONING", "STAGING"].includes(status ?? "");
const bootOf = ({ disks }: Instance): Attached | undefined => disks?.find((disk) => disk.boot);
const furtherOf = ({ disks }: Instance): Attached[] => disks?.filter((disk) => !disk.boot && disk.source) ?? [];
const nameOf = (disk: Attached | undefined): string => lastPart(disk?.source);

async function foundOf(api: Google, instance: Instance): Promise<Found<"instance">> {
  const [zone, boot, card] = [lastPart(instance.zone), bootOf(instance), instance.networkInterfaces?.[0]];
  const disk = boot?.source ? await getDisk(api, zone, nameOf(boot)) : undefined;
  return {
    id: instance.id ?? "",
    address: { name: instance.name ?? "", zone },
    spec: {
      type: lastPart(instance.machineType),
      image: withoutHost(disk?.sourceImage),
      network: lastPart(card?.network),
      tags: instance.tags?.items ?? [],
      disk_name: nameOf(boot),
      disk_size: disk && Number(disk.sizeGb),
      delete_disk: boot?.autoDelete ?? false,
      disks: furtherOf(instance).map(nameOf),
    },
    labels: instance.labels ?? {},
    outputs: { ip: card?.accessConfigs?.[0]?.natIP ?? undefined, private_ip: card?.networkIP ?? undefined },
    status: instance.status?.toLowerCase(),
    unfinished: isStarting(instance),
  };
}

interface Where {
  readonly project: string;
  readonly zone: string;
  readonly instance: string;
}

type Update = (api: Google, where: Where, has: Instance, wanted: Specs["instance"]) => Promise<void>;

function setAutoDelete(api: Google, where: Where, disk: Attached | undefined, autoDelete = false): Promise<void> {
  const which = { ...where, deviceName: disk?.deviceName ?? "", autoDelete };
  return api.write((requestId) => api.compute.instances.setDiskAutoDelete({ ...which, requestId }));
}

const UPDATES: Partial<Record<Field<"instance">, Update>> = {
  async type(api, where, has, { type }) {
    const [{ instances }, wasRunning] = [api.compute, has.status === "RUNNING"];
    const requestBody = { machineType: machineTypePath(where.zone, type) };
    if (wasRunning) await api.write((requestId) => instances.stop({ ...where, requestId }));
    try {
      await api.write((requestId) => instances.setMachineType({ ...where, requestId, requestBody }));
    } finally {
      if (wasRunning) await api.write((requestId) => instances.start({ ...where, requestId }));
    }
  },
  tags(api, where, has, { tags = [] }) {
    const requestBody = { items: [...tags], fingerprint: has.tags?.fingerprint };
    return api.write((requestId) => api.compute.instances.setTags({ ...where, requestId, requestBody }));
  },
  disk_size: (api, { zone }, has, wanted) => resizeDisk(api, zone, nameOf(bootOf(has)), wanted.disk_size),
  delete_disk: (api, where, has, wanted) => setAutoDelete(api, where, bootOf(has), wanted.delete_disk),
  async disks(api, where, has, { disks = [] }) {
    for (const disk of furtherOf(has).filter((one) => !disks.includes(nameOf(one)))) {
      const deviceName = disk.deviceName ?? "";
      await api.write((requestId) => api.compute.instances.detachDisk({ ...where, deviceName, requestId }));
    }
    for (const disk of without(disks, furtherOf(has).map(nameOf))) {
      const requestBody = { source: diskPath(api, where.zone, disk), deviceName: disk };
      await api.write((requestId) => api.compute.instances.attachDisk({ ...where, requestId, requestBody }));
    }
  },
};

export function instances(api: Google): Resources<"instance"> {
  const { compute, project } = api;
  const where = (address: Address): Where => ({ project, zone: api.zoneOf(address), instance: address.name });
  const get = (address: Address): Promise<Instance | undefined> => {
    const which = where(address);
    return api.get(() => compute.instances.get(which));
  };

  const started = (address: Address): Promise<Instance> =>
    waitFor(`the instance ${address.name} to start`, async () => {
      const instance = await get(address);
      if (!instance) throw new CloudError(`The instance '${address.name}' is gone.`);
      return !isStarting(instance) && instance;
    });

  return {
    replaces: ["image", "network", "disk_name"],
    normalise: async (wanted, found) => ({
      ...wanted,
      image: await comparableImage(api, wanted.image, found?.spec.image),
    }),
    async find(address) {
      const instance = await get(address);
      return instance && foundOf(api, instance);
    },
    async list() {
      const all = await api.list(
        (pageToken) => compute.instances.aggregatedList({ project, pageToken }),
        (page) => Object.values(page.items ?? {}).flatMap((scope) => scope.instances ?? []),
      );
      return Promise.all(all.filter((one) => isLabelled({ labels: one.labels ?? {} })).map((one) => foundOf(api, one)));
    },
    async create(creation) {
      const { address, labels, token } = creation;
      const [zone, requestBody] = [api.zoneOf(address), await instanceRequest(api, creation)];
      await api.insert((requestId) => compute.instances.insert({ project, zone, requestId, requestBody }), token);
      const instance = await started(address);
      insistOurs(`The instance '${address.name}'`, instance.labels ?? {}, labels);
      return foundOf(api, instance);
    },
    async update({ address, spec }, wanted, changed) {
      insistGrowth(spec.disk_name ?? address.name, spec.disk_size, wanted.disk_size);
      for (const field of changed) await UPDATES[field]?.(api, where(address), await started(address), wanted);
      return foundOf(api, await started(address));
    },
    async label({ address }, labels) {
      const requestBody = { labels, labelFingerprint: (await get(address))?.labelFingerprint };
      await api.write((requestId) => compute.instances.setLabels({ ...where(address), requestId, requestBody }));
    },
    async delete({ address }) {
      const instance = await get(address);
      if (!instance) return;
      // Only the boot disk may go with it, whatever was set behind our back.
      for (const disk of furtherOf(instance)) if (disk.autoDelete) await setAutoDelete(api, where(address), disk);
      await api.remove((requestId) => compute.instances.delete({ ...where(address), requestId }));
    },
  };
}
