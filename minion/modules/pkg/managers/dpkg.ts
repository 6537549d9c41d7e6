// What is installed on a Debian system.
import fs from "node:fs";
import type { Context } from "../../../../shared/functions/context.ts";
import { str } from "../../../../shared/values/repr.ts";
import { compareDeb } from "../versions.ts";
import { addTo, type Details, lines, type Manager, tool, type Versions } from "./manager.ts";
import { readStanzas } from "./stanzas.ts";

const USABLE = ["installed", "triggers-awaited", "triggers-pending"];

function normalize(name: string, { grains }: Context): string {
  const [bare = "", architecture] = name.split(":");
  return [str(grains.get("osarch") ?? ""), "all", "any"].includes(architecture ?? "all") ? bare : name;
}

/** Each package's name, with its architecture if that is a foreign one, and these fields. */
async function query(fields: readonly string[], context: Context): Promise<string[][]> {
  const format = `\${Package}:\${Architecture}${fields.map((field) => `\x1f\${${field}}`).join("")}\x1e`;
  const { stdout } = await tool(context, ["dpkg-query", "--show", `--showformat=${format}`]);
  const rows = stdout.split("\x1e").slice(0, -1);
  return rows.map((row) => row.split("\x1f").map((value, i) => (i ? value : normalize(value, context))));
}

const DETAILS = {
  version: "Version",
  architecture: "Architecture",
  packager: "Maintainer",
  summary: "binary:Summary",
  source: "source:Package",
  installed_size: "Installed-Size",
  url: "Homepage",
  vendor: "Origin",
  group: "Section",
  description: "Description",
};

function installDate(name: string, architecture: string): Details {
  const list = [name, `${name}:${architecture}`].map((one) => `/var/lib/dpkg/info/${one}.list`).find(fs.existsSync);
  return list ? { install_date: fs.statSync(list).mtime.toISOString().replace(/\.\d+/, "") } : {};
}

export const dpkg = {
  compare: compareDeb,
  extension: ".deb",
  normalize,
  database: async () => ["/var/lib/dpkg/status"],

  async inventory(context) {
    const empty = (): Versions => new Map();
    const found = { installed: empty(), leftovers: empty(), unfinished: empty(), selections: empty() };
    for (const [name = "", status = "", version = ""] of await query(["Status", "Version"], context)) {
      const [selection = "", , state = ""] = status.split(" ");
      found.selections.get(selection)?.push(name) ?? found.selections.set(selection, [name]);
      if (USABLE.includes(state)) addTo(found.installed, name, version);
      else if (state === "config-files") addTo(found.leftovers, name, version);
      else if (state !== "not-installed") addTo(found.unfinished, name, version);
    }
    return found;
  },

  async providers(names, context) {
    const found = new Map<string, string>();
    for (const [name = "", state = "", provides = ""] of await query(["db:Status-Status", "Provides"], context)) {
      const provided = USABLE.includes(state) ? provides.split(",").map((one) => one.trim().split(" ")[0]) : [];
      for (const wanted of names) if (provided.includes(wanted)) found.set(wanted, name);
    }
    return found;
  },

  async describe(file, context) {
    const [fields] = readStanzas((await tool(context, ["dpkg-deb", "--field", file])).stdout);
    const name = normalize(`${fields?.get("Package")}:${fields?.get("Architecture")}`, context);
    return { name, version: fields?.get("Version") ?? "" };
  },

  async owner(path, context) {
    const { stdout } = await tool(context, ["dpkg-query", "--search", "--", path], { accept: [0, 1] });
    const owners = lines(stdout).find((line) => !/^(local )?diversion /.test(line));
    return owners?.split(":")[0] ?? "";
  },

  async files(name, context) {
    const { stdout } = await tool(context, ["dpkg-query", "--listfiles", "--", name]);
    return lines(stdout).filter((line) => line.startsWith("/"));
  },

  async details(names, context) {
    const wanted = new Set(names);
    const rows = (await query(Object.values(DETAILS), context)).filter(([name = ""]) => wanted.has(name));
    return new Map(
      rows.map(([name = "", ...values]) => {
        const fields = Object.keys(DETAILS).flatMap((key, i) => (values[i] ? [[key, values[i]]] : []));
        return [name, { name, ...Object.fromEntries(fields), ...installDate(name, values[1] ?? "") }];
      }),
    );
  },
} satisfies Partial<Manager>;
