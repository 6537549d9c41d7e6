// What an archive holds, and whether all of it stays inside the folder that it is unpacked in.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { statOf } from "../file/paths.ts";

export interface Member {
  /** As the archive has it. A folder's ends in a slash. */
  readonly name: string;
  readonly kind: "dir" | "file" | "link";
  /** For a hard link: the member that it is another name of. */
  readonly sameAs?: string;
  readonly encrypted?: boolean;
}

export const stepsOf = (name: string): string[] => name.split("/").filter((step) => step && step !== ".");

/** The folders on the way to a member, the outermost first. */
const parentsOf = (name: string): string[] =>
  stepsOf(name)
    .slice(0, -1)
    .map((_, i, steps) => steps.slice(0, i + 1).join("/"));

export function stripped(members: readonly Member[], count: number): Member[] {
  const strip = (name: string): string => name.split(/\/+/).slice(count).join("/");
  return members.flatMap((member) => {
    const name = count ? strip(member.name) : member.name;
    return name ? { ...member, name, sameAs: member.sameAs && (count ? strip(member.sameAs) : member.sameAs) } : [];
  });
}

const refusal = (name: string, how: string): UserError =>
  new UserError(`The archive is refused: its member '${name}' would leave the folder ${how}.`);

/** A link may lead anywhere, but nothing may be written through one. */
export function refuseEscapes(members: readonly Member[]): void {
  const links = new Set(members.filter(({ kind }) => kind === "link").map(({ name }) => stepsOf(name).join("/")));
  for (const { name, kind, sameAs } of members) {
    if (kind !== "dir" && !stepsOf(name).length) throw refusal(name, "by taking its place");
    // A hard link to a symbolic link is one too.
    if (sameAs && links.has(stepsOf(sameAs).join("/"))) links.add(stepsOf(name).join("/"));
    for (const one of sameAs ? [name, sameAs] : [name]) {
      if (one.startsWith("/") || stepsOf(one).includes("..")) throw refusal(name, `by the path '${one}'`);
      const link = [...parentsOf(one), ...(kind === "dir" ? [stepsOf(one).join("/")] : [])].find((parent) =>
        links.has(parent),
      );
      if (link) throw refusal(name, `through its link '${link}'`);
    }
  }
}

/** The same for the links that are in the folder already, but for those in `leaving`, which go first. */
export function refuseStandingLinks(members: readonly Member[], folder: string, leaving: readonly string[] = []): void {
  if (!statOf(folder)) return;
  const inside = path.join(fs.realpathSync(folder), "/");
  const cleared = new Set<string>();
  for (const { name, kind, sameAs = "" } of members) {
    for (const parent of [...parentsOf(kind === "dir" ? `${name}_` : name), ...parentsOf(sameAs)]) {
      const file = path.join(folder, parent);
      if (cleared.has(parent) || leaving.some((gone) => `${file}/`.startsWith(path.join(gone, "/")))) continue;
      cleared.add(parent);
      if (!statOf(file, false)?.isSymbolicLink()) continue;
      if (!statOf(file) || !`${fs.realpathSync(file)}/`.startsWith(inside))
        throw refusal(name, `through the link ${file}`);
    }
  }
}

/** The first step of each member, a folder's with its slash. */
export function outermostOf(members: readonly Member[]): string[] {
  const firsts = members.flatMap(({ name, kind }) => {
    const [first, ...more] = stepsOf(name);
    return first ? first + (more.length || kind === "dir" ? "/" : "") : [];
  });
  return [...new Set(firsts)].sort();
}

type Listing = Record<"dirs" | "files" | "links" | "top_level_dirs" | "top_level_files" | "top_level_links", string[]>;

/** In Salt's shape, where `./` counts as a folder. */
export function listingOf(members: readonly Member[]): Listing {
  const named = (wanted: Member["kind"]): string[] =>
    [...new Set(members.filter(({ kind }) => kind === wanted).map(({ name }) => name))].sort();
  const [dirs, files, links] = [named("dir"), named("file"), named("link")];
  const roots = new Set(dirs.map((name) => `${name.split("/")[0]}/`));
  const isTop = (name: string): boolean => !name.slice(0, -1).includes("/");
  const top_level_dirs = roots.size === 1 ? [...roots] : dirs.filter(isTop);
  return {
    dirs,
    files,
    links,
    top_level_dirs,
    top_level_files: files.filter(isTop),
    top_level_links: links.filter(isTop),
  };
}
