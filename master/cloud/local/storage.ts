// A disk is a folder, and DNS is a file in the form of /etc/hosts.
import fs from "node:fs";
import path from "node:path";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { CloudError } from "../provider.ts";
import type { Backend } from "./backend.ts";
import type { Records } from "./records.ts";

export const diskFolder = (records: Records, name: string): string => path.join(records.folder, "disks", name);

export const disks = (records: Records): Backend<"disk"> => ({
  replaces: ["type", "image"],
  admit: (kept) => ({ ...kept, spec: { ...kept.spec, size: kept.spec.size ?? 10 } }),
  realise: ({ address }) => fs.mkdirSync(diskFolder(records, address.name), { recursive: true }),
  observe: async ({ address, spec }) => ({
    outputs: { size: spec.size },
    unfinished: !fs.existsSync(diskFolder(records, address.name)),
  }),
  dismantle({ address: { name } }) {
    const user = records.all("instance").find(({ spec }) => spec.disk_name === name || spec.disks?.includes(name));
    if (user) throw new CloudError(`The disk ${name} is in use by ${user.address.name}.`);
    fs.rmSync(diskFolder(records, name), { recursive: true, force: true });
  },
});

export function dns(records: Records, defaultZone: string): Backend<"dns"> {
  function writeHosts(): void {
    const [all, file] = [records.all("dns"), path.join(records.folder, "hosts")];
    const addressesOf = (name: string, seen: readonly string[]): string[] =>
      all
        .filter(({ address }) => address.name === name && !seen.includes(name))
        .flatMap(({ address, spec: { values } }) =>
          address.type === "CNAME" ? values.flatMap((value) => addressesOf(value, [...seen, name])) : values,
        );
    const names = [...new Set(all.map(({ address }) => address.name))];
    const lines = names.flatMap((name) => addressesOf(name, []).map((ip) => `${ip} ${name}\n`));
    if (lines.length) replaceFile(file, lines.join(""));
    else fs.rmSync(file, { force: true });
  }
  return {
    replaces: [],
    locate({ name, zone: written = defaultZone, type }) {
      const [own = "", zone = ""] = [name, written].map((one) => one.replace(/\.$/, ""));
      const isWhole = name.endsWith(".") || `.${own}`.endsWith(`.${zone}`);
      return { name: own === "@" ? zone : isWhole ? own : `${own}.${zone}`, zone, type };
    },
    admit: (kept) => ({ ...kept, spec: { ...kept.spec, ttl: kept.spec.ttl ?? 300 } }),
    realise: writeHosts,
    observe: async ({ address }) => ({ outputs: { fqdn: address.name } }),
    dismantle: () => {},
    afterRemoval: writeHosts,
  };
}
