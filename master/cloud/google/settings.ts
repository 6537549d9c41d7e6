import { type Bound, optional, text } from "../../../shared/functions/args.ts";
import { REMOTE_SETTINGS } from "../remote/common.ts";

export const SETTINGS = {
  project: optional(text("The project's id. The default is GOOGLE_CLOUD_PROJECT.")),
  zone: optional(text("The zone of disks and instances that name none. Its region gets a new network's addresses.")),
  service_account_private_key: optional(text("A JSON or PEM key file, in place of the default credentials.")),
  service_account_email_address: optional(text("The account that a PEM key belongs to.")),
  endpoint: optional(text("Another root URL for Compute Engine.")),
  dns_endpoint: optional(text("Another root URL for Cloud DNS."), "https://dns.googleapis.com"),
  ...REMOTE_SETTINGS,
};

export type Settings = Bound<typeof SETTINGS>;

export const projectOf = (settings: Settings): string => settings.project ?? process.env.GOOGLE_CLOUD_PROJECT ?? "";
