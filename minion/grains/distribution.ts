// The names that Salt gives each distribution. Formulas look them up in tables, so they must be the same.
import { tuple } from "../../shared/values/value.ts";
import type { Grains } from "./system.ts";

type Fields = Record<string, string | undefined>;

/** By os-release's ID. */
const KNOWN: Record<string, [os: string, family: string] | undefined> = {
  almalinux: ["AlmaLinux", "RedHat"],
  alinux: ["Alinux", "RedHat"],
  alpine: ["Alpine", "Alpine"],
  altlinux: ["ALT", "RedHat"],
  amzn: ["Amazon", "RedHat"],
  arch: ["Arch", "Arch"],
  archarm: ["Arch ARM", "Arch"],
  cloudlinux: ["CloudLinux", "RedHat"],
  debian: ["Debian", "Debian"],
  fedora: ["Fedora", "RedHat"],
  gentoo: ["Gentoo", "Gentoo"],
  linuxmint: ["Mint", "Debian"],
  manjaro: ["Manjaro", "Arch"],
  ol: ["OEL", "RedHat"],
  photon: ["VMware Photon OS", "RedHat"],
  pop: ["Pop", "Debian"],
  raspbian: ["Raspbian", "Debian"],
  rhel: ["RedHat", "RedHat"],
  rocky: ["Rocky", "RedHat"],
  scientific: ["ScientificLinux", "RedHat"],
  ubuntu: ["Ubuntu", "Debian"],
  void: ["Void", "Void"],
};

const SUSE_NAMES: Fields = { "openSUSE Leap": "Leap" };

/** Those for which Salt takes the code name from VERSION_CODENAME or VERSION alone, and never from PRETTY_NAME. */
const PLAIN_CODENAME = ["almalinux", "astra", "debian", "linuxmint", "mendel", "pop", "rocky", "ubuntu"];

const DEBIAN_ARCHITECTURES: Fields = { x64: "amd64", ia32: "i386", arm: "armhf", ppc64: "ppc64el" };

function fieldsIn(text: string): Fields {
  const pairs = [...text.matchAll(/^\s*(\w+)=(["']?)(.*?)\2\s*$/gm)];
  return Object.fromEntries(pairs.map(([, name, , value = ""]) => [name, value.replace(/\\(.)/g, "$1")]));
}

function namesOf({ ID: id = "linux", ID_LIKE: like = "", NAME: name = "Linux" }: Fields): [os: string, family: string] {
  const kin = [id, ...like.split(" ")];
  if (kin.some((one) => /suse|^sle[sd]/.test(one))) return ["SUSE", "Suse"];
  const os = name.replace(/\W(gnu\/)?linux/i, "").trim();
  const family = kin.map((one) => (one === "centos" ? "RedHat" : KNOWN[one]?.[1])).find(Boolean);
  return KNOWN[id] ?? [os, family ?? os];
}

function releaseOf(fields: Fields, read: (file: string) => string): string {
  const { ID: id, VERSION_ID: version = "", PRETTY_NAME: pretty = "" } = fields;
  if (id === "centos" && /CentOS Linux [78]/.test(pretty))
    return /\d+(\.\d+)+/.exec(read("/etc/centos-release"))?.[0] ?? version;
  return version || (id === "debian" ? "unstable" : id === "arch" ? "rolling" : "");
}

function codenameOf({
  ID: id = "",
  VERSION_CODENAME: given,
  VERSION: version = "",
  PRETTY_NAME: pretty,
}: Fields): string {
  const bracketed = /\((.+)\)/.exec(version)?.[1];
  if (given || PLAIN_CODENAME.includes(id) || id === "rhel") return given || (bracketed ?? "");
  return given ?? pretty ?? "";
}

function releaseGrains(os: string, fullName: string, release: string): Grains {
  if (!release) return {};
  const parts = release.split(".").map((part) => (/^\d+$/.test(part) ? Number(part) : part));
  const [major] = parts;
  return {
    osrelease_info: tuple(parts),
    osmajorrelease: typeof major === "number" ? major : undefined,
    osfinger: `${os === "Debian" || os === "Raspbian" ? os : fullName}-${os === "Ubuntu" || os === "Pop" ? release : major}`,
  };
}

/** `read` gives a system file's text, or nothing. `machine` is the kernel's name for the processor. */
export function distributionGrains(read: (file: string) => string, machine: string): Grains {
  const fields = fieldsIn(read("/etc/os-release") || read("/usr/lib/os-release"));
  const lsb = fieldsIn(read("/etc/lsb-release"));
  const [os, family] = namesOf(fields);
  const name = fields.NAME?.trim() ?? "Linux";
  const fullName = SUSE_NAMES[name] ?? name;
  const [release, codename] = [releaseOf(fields, read), codenameOf(fields)];
  return {
    os,
    os_family: family,
    osfullname: fullName,
    oscodename: codename,
    osrelease: release,
    ...releaseGrains(os, fullName, release),
    osarch: family === "Debian" ? (DEBIAN_ARCHITECTURES[process.arch] ?? process.arch) : machine,
    lsb_distrib_id: lsb.DISTRIB_ID ?? (os === "Debian" ? os : name),
    lsb_distrib_release: lsb.DISTRIB_RELEASE ?? release,
    lsb_distrib_codename: lsb.DISTRIB_CODENAME ?? codename,
    lsb_distrib_description: lsb.DISTRIB_DESCRIPTION ?? fields.PRETTY_NAME,
  };
}
