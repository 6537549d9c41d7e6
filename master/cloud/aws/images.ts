// An image is an AMI's id, `OWNER/PATTERN` for the newest of an account's images whose name fits, or an alias of either.
import type { EbsBlockDevice, Image } from "@aws-sdk/client-ec2";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { CloudError } from "../provider.ts";
import type { Aws } from "./api.ts";
import { images } from "./describe.ts";

const ubuntu = (release: string): string => `099720109477/ubuntu/images/hvm-ssd*/ubuntu-${release}-amd64-server-*`;

const ALIASES = new Map([
  ["ubuntu-1404", ubuntu("trusty-14.04")],
  ["ubuntu-1604", ubuntu("xenial-16.04")],
  ["ubuntu-1804", ubuntu("bionic-18.04")],
  ["ubuntu-2004", ubuntu("focal-20.04")],
  ["ubuntu-2204", ubuntu("jammy-22.04")],
  ["ubuntu-2404", ubuntu("noble-24.04")],
  ...["debian-11", "debian-12", "debian-13"].map((name): [string, string] => [name, `136693071363/${name}-amd64-*`]),
  ["rocky-9", "792107900819/Rocky-9-EC2-Base-*.x86_64"],
]);

type Choice = { "image-id": string } | { "owner-id": string; name: string };

function choiceOf(api: Aws, written: string): Choice {
  const image = api.settings.image_aliases?.get(written) ?? ALIASES.get(written) ?? written;
  if (image.startsWith("ami-")) return { "image-id": image };
  // Anyone can publish an image under any name, so a name alone is not enough.
  const [, owner, name] = /^(\d{12})\/(.+)$/.exec(image) ?? [];
  if (owner && name) return { "owner-id": owner, name };
  const aliases = [...ALIASES.keys(), ...(api.settings.image_aliases?.keys() ?? [])].join(", ");
  throw new CloudError(`The image '${written}' is not an AMI's id, OWNER_ID/NAME, or one of: ${aliases}.`);
}

export async function resolveImage(api: Aws, written: string): Promise<Image> {
  const all = (await images(api, choiceOf(api, written))).filter((image) => image.State === "available");
  const [newest] = all.sort((a, b) => (b.CreationDate ?? "").localeCompare(a.CreationDate ?? ""));
  if (!newest) throw new CloudError(`There is no image '${written}' in this region.`);
  return newest;
}

export const rootOf = (image: Image): EbsBlockDevice | undefined =>
  image.BlockDeviceMappings?.find((one) => one.DeviceName === image.RootDeviceName)?.Ebs;

/** Any image that fits a pattern satisfies it, or each new release would replace every machine. */
export async function comparableImage(
  api: Aws,
  written: string | undefined,
  has: string | undefined,
): Promise<string | undefined> {
  if (written === undefined) return undefined;
  const choice = choiceOf(api, written);
  if ("image-id" in choice) return choice["image-id"];
  if (!has) return written;
  const [known] = await images(api, { "image-id": has });
  // An image that was withdrawn cannot be shown to differ.
  return !known || (known.OwnerId === choice["owner-id"] && fnmatch(known.Name ?? "", choice.name)) ? has : written;
}
