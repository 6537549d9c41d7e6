import type { Instance, InstanceBlockDeviceMapping, Volume } from "@aws-sdk/client-ec2";
import { CloudError, type Field, type Found, OWNER_LABEL, type Resources, type Specs } from "../provider.ts";
import { insistGrowth, insistOurs, waitFor, without } from "../remote/common.ts";
import { type Aws, filtersOf, NOT_FOUND } from "./api.ts";
import { comparableNetwork, machines, networkName, volumes } from "./describe.ts";
import { awaitVolume, findVolume, modifyVolume, volumeName } from "./disks.ts";
import { comparableImage } from "./images.ts";
import { instanceRequest } from "./instance-request.ts";
import { assignGroups } from "./membership.ts";
import { joinWords, labelsOf, literal, relabel, setTags, tagOf, theOnly, WORDS_TAG, wordsOf } from "./tags.ts";

const DEVICES = [..."fghijklmnopqrstuvwxyz"].map((letter) => `/dev/sd${letter}`);

const bootOf = (instance: Instance): InstanceBlockDeviceMapping | undefined =>
  instance.BlockDeviceMappings?.find((one) => one.DeviceName === instance.RootDeviceName);

async function disksOf(api: Aws, instance: Instance): Promise<{ boot?: Volume; further: Volume[] }> {
  const all = await volumes(api, { "attachment.instance-id": instance.InstanceId });
  const boot = all.find((volume) => volume.VolumeId === bootOf(instance)?.Ebs?.VolumeId);
  return { boot, further: all.filter((volume) => volume !== boot) };
}

async function foundOf(api: Aws, instance: Instance): Promise<Found<"instance">> {
  const [id = "", { boot, further }] = [instance.InstanceId, await disksOf(api, instance)];
  return {
    id,
    address: { name: tagOf(instance, "Name") ?? id, zone: instance.Placement?.AvailabilityZone },
    spec: {
      type: instance.InstanceType,
      image: instance.ImageId,
      network: await networkName(api, instance.VpcId),
      tags: wordsOf(instance),
      disk_name: boot && volumeName(boot),
      disk_size: boot?.Size,
      delete_disk: bootOf(instance)?.Ebs?.DeleteOnTermination,
      disks: further.map(volumeName),
    },
    labels: labelsOf(instance),
    outputs: { ip: instance.PublicIpAddress, private_ip: instance.PrivateIpAddress },
    status: instance.State?.Name,
    unfinished: instance.State?.Name === "pending",
  };
}

/** Waits until it is in one of these states. A new one may not be listed at first. */
const reaching = (api: Aws, id: string | undefined, ...states: string[]): Promise<Instance> =>
  waitFor(`the instance ${id} to be ${states[0]}`, async () => {
    const { Reservations } = await api.send(() =>
      api.ec2.describeInstances({ Filters: filtersOf({ "instance-id": id }) }),
    );
    const instance = Reservations?.[0]?.Instances?.[0];
    const state = instance?.State?.Name ?? "";
    if (state !== "terminated") return states.includes(state) && instance;
    throw new CloudError(`The instance ${id} has ended: ${instance?.StateReason?.Message ?? "AWS gives no reason"}`);
  });

const settled = (api: Aws, id: string | undefined): Promise<Instance> => reaching(api, id, "running", "stopped");

function setDeletion(
  api: Aws,
  { InstanceId }: Instance,
  DeviceName?: string,
  DeleteOnTermination = false,
): Promise<void> {
  const BlockDeviceMappings = [{ DeviceName, Ebs: { DeleteOnTermination } }];
  return api.change(() => api.ec2.modifyInstanceAttribute({ InstanceId, BlockDeviceMappings }));
}

async function attachDisks(api: Aws, has: Instance, { disks = [] }: Specs["instance"]): Promise<void> {
  const [{ InstanceId }, { further }, zone] = [has, await disksOf(api, has), has.Placement?.AvailabilityZone];
  for (const { VolumeId } of further.filter((volume) => !disks.includes(volumeName(volume)))) {
    await api.change(() => api.ec2.detachVolume({ InstanceId, VolumeId }));
    await awaitVolume(api, VolumeId, (volume) => volume.State === "available");
  }
  const free = without(
    DEVICES,
    has.BlockDeviceMappings?.map((one) => one.DeviceName?.replace("xvd", "sd")),
  );
  for (const name of without(disks, further.map(volumeName))) {
    const [VolumeId, Device] = [(await findVolume(api, { name, zone }))?.VolumeId, free.shift()];
    if (!VolumeId) throw new CloudError(`There is no disk '${name}' in ${zone}.`);
    await api.change(() => api.ec2.attachVolume({ InstanceId, VolumeId, Device }));
    await awaitVolume(api, VolumeId, (volume) => volume.Attachments?.[0]?.State === "attached");
  }
}

type Update = (api: Aws, has: Instance, wanted: Specs["instance"]) => Promise<unknown>;

const UPDATES: Partial<Record<Field<"instance">, Update>> = {
  async type(api, { InstanceId = "", State }, { type }) {
    const [which, wasRunning] = [{ InstanceIds: [InstanceId] }, State?.Name === "running"];
    if (wasRunning) await api.change(() => api.ec2.stopInstances(which));
    await reaching(api, InstanceId, "stopped");
    try {
      await api.change(() => api.ec2.modifyInstanceAttribute({ InstanceId, InstanceType: { Value: type } }));
    } finally {
      if (wasRunning) await api.change(() => api.ec2.startInstances(which));
    }
    if (wasRunning) await reaching(api, InstanceId, "running");
  },
  async tags(api, { InstanceId = "", VpcId = "" }, { tags }) {
    await setTags(api, InstanceId, { [WORDS_TAG]: joinWords(tags) });
    const isShown = async (): Promise<boolean> => tagOf(await settled(api, InstanceId), WORDS_TAG) === joinWords(tags);
    await waitFor(`the tags of ${InstanceId}`, isShown);
    await assignGroups(api, VpcId, { instance: InstanceId });
  },
  disk_name: (api, has, { disk_name = "" }) => setTags(api, bootOf(has)?.Ebs?.VolumeId ?? "", { Name: disk_name }),
  disk_size: (api, has, wanted) => modifyVolume(api, bootOf(has)?.Ebs?.VolumeId ?? "", wanted.disk_size),
  delete_disk: (api, has, wanted) => setDeletion(api, has, has.RootDeviceName, wanted.delete_disk),
  disks: attachDisks,
};

export function instances(api: Aws): Resources<"instance"> {
  /** Its zone is not asked for: a name stands for one instance in the region, as it stands for one minion. */
  async function named(name: string): Promise<Instance | undefined> {
    const all = await machines(api, { "tag:Name": literal(name) });
    const staying = all.filter((one) => one.State?.Name !== "shutting-down");
    return theOnly(`'${name}'`, staying, (one) => one.InstanceId);
  }

  return {
    replaces: ["image", "network"],
    normalise: async (wanted, found) => ({
      ...wanted,
      image: await comparableImage(api, wanted.image, found?.spec.image),
      network: wanted.network && (await comparableNetwork(api, wanted.network)),
    }),
    async find({ name }) {
      const instance = await named(name);
      return instance && foundOf(api, instance);
    },
    list: async () => Promise.all((await machines(api, { "tag-key": OWNER_LABEL })).map((one) => foundOf(api, one))),
    async create(creation) {
      const { address, spec, labels } = creation;
      const run = async (): Promise<Instance> => {
        const request = await instanceRequest(api, creation);
        return api.once(
          () => named(address.name),
          async () => (await api.ec2.runInstances(request)).Instances?.[0],
        );
      };
      const instance = await settled(api, ((await named(address.name)) ?? (await run())).InstanceId);
      insistOurs(`The instance '${address.name}'`, labelsOf(instance), labels);
      // A firewall may have been made while this one started.
      await assignGroups(api, instance.VpcId ?? "", { instance: instance.InstanceId });
      if (spec.disks?.length) await attachDisks(api, instance, spec);
      return foundOf(api, instance);
    },
    async update({ id, address, spec }, wanted, changed) {
      insistGrowth(spec.disk_name ?? address.name, spec.disk_size, wanted.disk_size);
      for (const field of changed) await UPDATES[field]?.(api, await settled(api, id), wanted);
      return foundOf(api, await settled(api, id));
    },
    label: (found, labels) => relabel(api, found, labels),
    async delete({ id }) {
      const look = async (): Promise<Instance | undefined> => (await machines(api, { "instance-id": id }))[0];
      const instance = await look();
      if (!instance) return;
      // Only the boot disk may go with it, whatever was set behind our back.
      for (const { DeviceName, Ebs } of instance.BlockDeviceMappings ?? []) {
        if (Ebs?.DeleteOnTermination && DeviceName !== instance.RootDeviceName)
          await setDeletion(api, instance, DeviceName);
      }
      await api.change(() => api.ec2.terminateInstances({ InstanceIds: [id] }), { harmless: NOT_FOUND });
      await waitFor(`the instance ${id} to end`, async () => !(await look()));
    },
  };
}
