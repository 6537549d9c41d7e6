import os from "node:os";
import { expect, test } from "vitest";
import { loadConfig } from "../../shared/config/load.ts";
import { toPlain, toValue } from "../../shared/values/value.ts";
import { scratch } from "../../test/support/scratch.ts";
import { distributionGrains } from "./distribution.ts";
import { loadGrains } from "./load.ts";
import { dnsGrain } from "./network.ts";

test.each([
  ["debian", "", "Debian GNU/Linux", "12", "Debian Debian Debian-12 12"],
  ["ubuntu", "debian", "Ubuntu", "22.04", "Ubuntu Debian Ubuntu-22.04 22"],
  ["linuxmint", "ubuntu debian", "Linux Mint", "21.2", "Mint Debian Linux Mint-21 21"],
  ["kali", "debian", "Kali GNU/Linux", "2024.1", "Kali Debian Kali GNU/Linux-2024 2024"],
  ["rhel", "fedora", "Red Hat Enterprise Linux", "9.3", "RedHat RedHat Red Hat Enterprise Linux-9 9"],
  ["rocky", "rhel centos fedora", "Rocky Linux", "8.9", "Rocky RedHat Rocky Linux-8 8"],
  ["centos", "rhel fedora", "CentOS Linux", "7", "CentOS RedHat CentOS Linux-7 7"],
  ["centos", "rhel fedora", "CentOS Stream", "9", "CentOS Stream RedHat CentOS Stream-9 9"],
  ["ol", "fedora", "Oracle Linux Server", "8.9", "OEL RedHat Oracle Linux Server-8 8"],
  ["amzn", "fedora", "Amazon Linux", "2023", "Amazon RedHat Amazon Linux-2023 2023"],
  ["fedora", "", "Fedora Linux", "39", "Fedora RedHat Fedora Linux-39 39"],
  ["opensuse-leap", "suse opensuse", "openSUSE Leap", "15.5", "SUSE Suse Leap-15 15"],
  ["sles", "suse", "SLES", "15.4", "SUSE Suse SLES-15 15"],
  ["alpine", "", "Alpine Linux", "3.19.1", "Alpine Alpine Alpine Linux-3 3"],
])("%s has Salt's names", (id, like, name, version, expected) => {
  const release = `NAME="${name}"\nID=${id}\nID_LIKE='${like}'\nVERSION_ID="${version}"\n`;
  const grains = distributionGrains((file) => (file === "/etc/os-release" ? release : ""), "x86_64");
  expect([grains.os, grains.os_family, grains.osfinger, grains.osmajorrelease].join(" ")).toBe(expected);
});

test("the dns grain is resolv.conf's", () => {
  const grain = dnsGrain(
    "# a note\nnameserver 10.0.0.1\nnameserver fd00::1 ; six\nsearch a.test\nsearch b.test c.test\n",
  );
  expect(toPlain(toValue(grain))).toMatchObject({
    ip4_nameservers: ["10.0.0.1"],
    ip6_nameservers: ["fd00::1"],
    search: ["b.test", "c.test"],
  });
});

function grainsOf(options: string, file: string) {
  const directory = scratch({ minion: `id: web1\nmaster: 127.0.0.1\n${options}`, grains: file });
  return toPlain(loadGrains(loadConfig("minion", { directory, overrides: { root_dir: directory } })));
}

test("the option wins over the file, and the file over the machine", () => {
  const grains = grainsOf(
    "grains: {tier: front}\ngrains_blacklist: ['cpu_*']",
    "\uFEFFtier: back\r\nos: Mine\r\nroles: [web]",
  );
  expect(grains).toMatchObject({ id: "web1", tier: "front", os: "Mine", roles: ["web"], kernelrelease: os.release() });
  expect(grains).toMatchObject({ saltversioninfo: [3006, 0], server_id: 1826842219 });
  expect(grains).not.toHaveProperty("cpu_model");
});

test("a grains file that is no mapping is an error that names it", () => {
  expect(() => grainsOf("", "- web")).toThrow(/grains: It must hold/);
});
