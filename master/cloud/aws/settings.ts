import { type Bound, optional, secret, text } from "../../../shared/functions/args.ts";
import { REMOTE_SETTINGS } from "../remote/common.ts";

export const SETTINGS = {
  region: optional(text("The default is AWS_REGION, AWS_DEFAULT_REGION, or the profile's.")),
  zone: optional(text("The availability zone of new networks and disks. The default is the region's first.")),
  id: optional(text("An access key's id, in place of the default credentials.")),
  key: secret(optional(text("That key's secret."))),
  aws_profile: optional(text("A profile in the shared AWS configuration.")),
  endpoint: optional(text("Another URL for EC2 and Route 53. The default is AWS_ENDPOINT_URL.")),
  ...REMOTE_SETTINGS,
};

export type Settings = Bound<typeof SETTINGS>;

export const regionOf = ({ region }: Settings): string | undefined =>
  region || process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || undefined;
