// Images are compared as `projects/PROJECT/global/images/NAME`, or `.../images/family/FAMILY`.
import type { Google } from "./api.ts";

const family = (project: string, name: string): string => `projects/${project}/global/images/family/${name}`;

const ALIASES = new Map([
  ...["1404", "1604", "1804", "2004", "2204"].map((release): [string, string] => [
    `ubuntu-${release}`,
    family("ubuntu-os-cloud", `ubuntu-${release}-lts`),
  ]),
  ["ubuntu-2404", family("ubuntu-os-cloud", "ubuntu-2404-lts-amd64")],
  ...["debian-11", "debian-12", "debian-13"].map((name): [string, string] => [name, family("debian-cloud", name)]),
  ["rocky-9", family("rocky-linux-cloud", "rocky-linux-9")],
]);

export const withoutHost = (url: string | null | undefined): string | undefined =>
  url?.replace(/^https?:.*?\/(?=projects\/)/, "");

/** From an alias, a URL, a path, `family/NAME`, or the name of one of the project's own images. */
export function imagePath(api: Google, written: string | undefined): string | undefined {
  if (written === undefined) return undefined;
  const image = withoutHost(api.settings.image_aliases?.get(written) ?? ALIASES.get(written) ?? written) ?? "";
  if (image.startsWith("projects/")) return image;
  return `projects/${api.project}/global/images/${image.replace(/^global\/images\//, "")}`;
}

/** Any image of a family satisfies it, or each new release would replace every machine. */
export async function comparableImage(
  api: Google,
  written: string | undefined,
  has: string | undefined,
): Promise<string | undefined> {
  const wanted = imagePath(api, written);
  const [, project, , , word, name] = wanted?.split("/") ?? [];
  const [, hasProject, , , image] = has?.split("/") ?? [];
  if (word !== "family" || !image || hasProject !== project) return wanted;
  const known = await api.get(() => api.compute.images.get({ project, image }));
  // An image that was withdrawn cannot be shown to differ.
  return !known || known.family === name ? has : wanted;
}
