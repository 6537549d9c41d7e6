// A project's resources in memory, by their path, and what each method does to them.
export class Fault extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const HOST = "https://www.googleapis.com/compute/v1/";
const last = (path: string): string => path.split("/").at(-1) ?? "";

export class Project {
  readonly things = new Map();
  rrsets = [];
  #serial = 0;

  all(collection: string) {
    return [...this.things].filter(([path]) => path.split("/").at(-2) === collection).map(([, thing]) => thing);
  }

  get(link: string) {
    const thing = this.things.get(link.replace(HOST, ""));
    if (!thing) throw new Fault(404, `The resource '${link}' was not found`);
    return thing;
  }

  insert(collection: string, body) {
    const path = `${collection}/${body.name}`;
    if (this.things.has(path)) throw new Fault(409, `The resource '${path}' already exists`);
    const thing = { ...body, id: String(++this.#serial), selfLink: HOST + path, labelFingerprint: "first" };
    const [kind, zone] = [last(collection), collection.replace(/\/\w+$/, "")];
    if (body.network) thing.network = this.get(body.network).selfLink;
    if (kind === "subnetworks") {
      this.get(body.network).subnetworks = [thing.selfLink];
      thing.gatewayAddress = body.ipCidrRange.replace(/0\/\d+$/, "1");
    }
    if (kind === "disks") {
      const sourceImage = body.sourceImage && HOST + body.sourceImage.replace(/family\/(.*)/, "$1-v1");
      Object.assign(thing, { zone, sourceImage, status: "READY", sizeGb: body.sizeGb ?? "10" });
      thing.type ??= "pd-standard";
    }
    if (kind === "instances") this.#boot(thing, zone);
    this.things.set(path, thing);
    return thing;
  }

  #boot(instance, zone: string): void {
    const [card] = instance.networkInterfaces;
    const host = `${this.#serial >> 8}.${this.#serial & 255}`;
    card.networkIP = this.get(card.subnetwork).ipCidrRange.replace(/\d+\.\d+\/\d+$/, host);
    for (const access of card.accessConfigs) access.natIP ??= `198.18.${host}`;
    instance.disks = instance.disks.map(({ initializeParams: made, ...disk }) => {
      if (!made) return { deviceName: "boot", ...disk, source: this.get(disk.source).selfLink };
      const body = { name: made.diskName, sizeGb: made.diskSizeGb, sourceImage: made.sourceImage, labels: made.labels };
      return { ...disk, deviceName: "boot", source: this.insert(`${zone}/disks`, body).selfLink };
    });
    Object.assign(instance, { zone, status: "RUNNING", tags: { ...instance.tags, fingerprint: "first" } });
  }

  #delete(path: string): void {
    const thing = this.get(path);
    const users = ["instances", "firewalls", "subnetworks"].flatMap((kind) => this.all(kind));
    const user = users.find((one) => one !== thing && JSON.stringify(one).includes(`${path}"`));
    if (user) throw new Fault(400, `The resource '${path}' is already being used by '${user.selfLink}'`);
    this.things.delete(path);
    if (path.includes("/subnetworks/")) this.get(thing.network).subnetworks = undefined;
    for (const disk of thing.disks ?? []) if (disk.autoDelete) this.things.delete(disk.source.replace(HOST, ""));
  }

  write(action: string, path: string, params, body): unknown {
    if (action === "insert") return this.insert(path, body);
    if (action === "delete") return this.#delete(path);
    if (action === "patch") return Object.assign(this.get(path), body);
    const thing = this.get(path.replace(/\/\w+$/, ""));
    const renewed = (given: string, has: string): string => {
      if (given !== has) throw new Fault(412, "The fingerprint is stale");
      return `print${++this.#serial}`;
    };
    const withDisk = (change) =>
      thing.disks.flatMap((disk) => (disk.deviceName === params.deviceName ? change(disk) : disk));
    if (action === "setMachineType" && thing.status === "RUNNING") throw new Fault(400, "It must be stopped first");
    const changes = {
      resize: () => body,
      setMachineType: () => body,
      stop: () => ({ status: "TERMINATED" }),
      start: () => ({ status: "RUNNING" }),
      setLabels: () => ({ ...body, labelFingerprint: renewed(body.labelFingerprint, thing.labelFingerprint) }),
      setTags: () => ({ tags: { ...body, fingerprint: renewed(body.fingerprint, thing.tags.fingerprint) } }),
      attachDisk: () => ({ disks: [...thing.disks, { ...body, source: this.get(body.source).selfLink }] }),
      detachDisk: () => ({ disks: withDisk(() => []) }),
      setDiskAutoDelete: () => ({ disks: withDisk((disk) => ({ ...disk, autoDelete: params.autoDelete === "true" })) }),
    };
    return Object.assign(thing, changes[action]());
  }

  changeRecords({ deletions, additions }): void {
    const left = this.rrsets.filter((set) => !deletions.some((one) => JSON.stringify(one) === JSON.stringify(set)));
    if (left.length + deletions.length !== this.rrsets.length) throw new Fault(412, "A deletion does not match");
    if (additions.some((one) => left.some((set) => set.name === one.name && set.type === one.type))) {
      throw new Fault(409, "An addition exists already");
    }
    this.rrsets = [...left, ...additions];
  }
}
