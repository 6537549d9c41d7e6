import fs from "node:fs";
import { wordsByLine } from "../../shared/host/names.ts";
import { type Grains, namesIn, textOf } from "./system.ts";

const DMI = {
  biosvendor: "bios_vendor",
  biosversion: "bios_version",
  biosreleasedate: "bios_date",
  boardname: "board_name",
  manufacturer: "sys_vendor",
  productname: "product_name",
  serialnumber: "product_serial",
  uuid: "product_uuid",
};

/** Matched against the maker's and the product's names. */
const HYPERVISORS: [RegExp, string][] = [
  [/vmware/i, "VMware"],
  [/virtualbox|innotek/i, "VirtualBox"],
  [/Microsoft.*Virtual/, "microsoft"],
  [/parallels/i, "Parallels"],
  [/xen|HVM domU/i, "xen"],
  [/Amazon EC2 (?!.*metal)/, "amazon"],
  [/kvm|qemu|bochs|google|openstack|ovirt|RHEV|digitalocean|hetzner vserver/i, "kvm"],
];

function containerKind(): string | undefined {
  if (fs.existsSync("/.dockerenv")) return "Docker";
  if (fs.existsSync("/run/.containerenv")) return "Podman";
  const clues = `${textOf("/run/systemd/container")} ${textOf("/proc/1/cgroup")}`;
  if (/lxc/.test(clues)) return "LXC";
  if (/docker|kubepods/.test(clues)) return "Docker";
  return /nspawn/.test(clues) ? "systemd-nspawn" : undefined;
}

function virtualGrains(maker: string, cpuFlags: readonly string[]): Grains {
  const container = containerKind();
  if (container) return { virtual: "container", virtual_subtype: container };
  const known = HYPERVISORS.find(([pattern]) => pattern.test(maker))?.[1] ?? textOf("/sys/hypervisor/type");
  return { virtual: known || (cpuFlags.includes("hypervisor") ? "virtual" : "physical") };
}

function diskGrains(): Grains {
  const devices = namesIn("/sys/block").filter((name) => fs.existsSync(`/sys/block/${name}/device`));
  const spins = (name: string): boolean => textOf(`/sys/block/${name}/queue/rotational`) === "1";
  return { disks: devices.filter(spins), ssds: devices.filter((name) => !spins(name)) };
}

export function hardwareGrains(): Grains {
  const cpu = textOf("/proc/cpuinfo");
  const field = (name: string): string | undefined => new RegExp(`^(?:${name})\\s*:\\s*(.*)`, "m").exec(cpu)?.[1];
  const flags = field("flags|Features")?.split(" ") ?? [];
  const memory = new Map(
    wordsByLine(textOf("/proc/meminfo")).map(([name, kib]) => [name, Math.floor(Number(kib) / 1024)]),
  );
  const dmi = Object.fromEntries(
    Object.entries(DMI).map(([grain, file]) => [grain, textOf(`/sys/class/dmi/id/${file}`) || undefined]),
  );
  return {
    num_cpus: cpu.match(/^processor\s*[:\d]/gm)?.length ?? 0,
    cpu_model: field("model name|Processor") ?? "Unknown",
    cpu_flags: flags,
    mem_total: memory.get("MemTotal:") ?? 0,
    swap_total: memory.get("SwapTotal:") ?? 0,
    efi: fs.existsSync("/sys/firmware/efi"),
    ...dmi,
    ...diskGrains(),
    ...virtualGrains(`${dmi.manufacturer} ${dmi.productname}`, flags),
  };
}
