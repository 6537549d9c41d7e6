// certbot, and the certificates that it keeps.
import { X509Certificate } from "node:crypto";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import {
  type Bound,
  either,
  flag,
  integer,
  kind,
  listOf,
  optional,
  readAs,
  text,
} from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { setting } from "../../../shared/functions/setting.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { which } from "../../../shared/host/exec.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Data } from "../../../shared/values/value.ts";
import { octalMode, ownerIds, type Permissions, setPermissions } from "../file/permissions.ts";

export const NOTES =
  "It needs certbot. The setting `acme.config_dir` moves its folder from /etc/letsencrypt. Tested against a stand-in " +
  "that follows certbot's documented options and layout, not against certbot or an ACME server.";

export const certificateName = kind("a name without a slash", (value) => {
  const name = readAs(text(), value);
  return name && !name.includes("/") ? name : undefined;
});

export const renewalWindow = kind("a number of days, True or force", (value) =>
  /^(force|true)$/i.test(str(value)) ? Number.POSITIVE_INFINITY : value === false ? 0 : readAs(integer(), value),
);

export const certArguments = {
  name: certificateName("The domain."),
  aliases: optional(listOf(text(), "More domains."), []),
  email: optional(text("The account's e-mail address.")),
  webroot: optional(
    either(flag("The folder that the web server serves. True leaves it to certbot's settings."), text()),
  ),
  test_cert: optional(flag("Use the staging server."), false),
  renew: optional(renewalWindow("Renew it so many days before it ends, or with True each time."), 0),
  keysize: optional(integer("The size of an RSA key.")),
  server: optional(text("The ACME server's URL.")),
  owner: optional(text("The private key's owner."), "root"),
  group: optional(text("Its group."), "root"),
  mode: optional(octalMode("Its mode."), 0o640),
  certname: optional(certificateName("The certificate's name. Default: the domain.")),
  preferred_challenges: optional(text("The challenges to try, between commas.")),
  tls_sni_01_port: optional(integer("The port of that challenge, for a certbot that still has it.")),
  tls_sni_01_address: optional(text("Its address.")),
  http_01_port: optional(integer("The port that the HTTP challenge listens on.")),
  http_01_address: optional(text("Its address.")),
  dns_plugin: optional(text("A DNS plugin of certbot's, such as `cloudflare`.")),
  dns_plugin_credentials: optional(text("That plugin's file of credentials.")),
};

export type Wanted = Bound<typeof certArguments>;

export const liveFolder = async (context: Context): Promise<string> =>
  path.join((await setting(context, "acme.config_dir")) ?? "/etc/letsencrypt", "live");

export async function liveCertificate(context: Context, name: string): Promise<X509Certificate | undefined> {
  const file = path.join(await liveFolder(context), name, "cert.pem");
  const pem = readIfThere(file);
  try {
    return pem && new X509Certificate(pem);
  } catch {
    throw new UserError(`${file} is not a certificate.`);
  }
}

/** In ms since the epoch. */
export const renewalTime = ({ validTo }: X509Certificate, days: number): number =>
  Date.parse(validTo) - days * 86_400_000;

export const localTimeText = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);

const alternativeNames = ({ subjectAltName }: X509Certificate): string[] => subjectAltName?.split(", ") ?? [];

export function describe(certificate: X509Certificate): Record<string, Data> {
  const parts = (name = ""): Data =>
    Object.fromEntries([...name.matchAll(/^(.+?)=(.*)$/gm)].map((part) => part.slice(1)));
  return {
    fingerprint: certificate.fingerprint256,
    subject: parts(certificate.subject),
    issuer: parts(certificate.issuer),
    serial_number: certificate.serialNumber,
    not_before: Date.parse(certificate.validFrom) / 1000,
    not_after: Date.parse(certificate.validTo) / 1000,
    subject_alt_names: alternativeNames(certificate).map((name) => name.replace(/^DNS:/, "")),
  };
}

export function isDue(current: X509Certificate, { name, aliases, renew }: Wanted): boolean {
  const lacks = (domain: string): boolean => !alternativeNames(current).includes(`DNS:${domain.toLowerCase()}`);
  return renewalTime(current, renew) <= Date.now() || [name, ...aliases].some(lacks);
}

function authenticator({ webroot, dns_plugin, dns_plugin_credentials }: Wanted): Record<string, string | undefined> {
  if (webroot) return { authenticator: "webroot", "webroot-path": webroot === true ? undefined : webroot };
  if (!dns_plugin) return { authenticator: "standalone" };
  return { authenticator: `dns-${dns_plugin}`, [`dns-${dns_plugin}-credentials`]: dns_plugin_credentials };
}

export function certbotArguments(args: Wanted): string[] {
  if (args.server && args.test_cert) throw new UserError("Give one of server and test_cert.");
  const values = {
    "cert-name": args.certname ?? args.name,
    domains: [args.name, ...args.aliases].join(","),
    ...authenticator(args),
    server: args.server,
    email: args.email,
    "rsa-key-size": args.keysize,
    "preferred-challenges": args.preferred_challenges,
    "tls-sni-01-port": args.tls_sni_01_port,
    "tls-sni-01-address": args.tls_sni_01_address,
    "http-01-port": args.http_01_port,
    "http-01-address": args.http_01_address,
  };
  return [
    ...["certonly", "--non-interactive", "--agree-tos", "--expand", ...(args.test_cert ? ["--test-cert"] : [])],
    ...Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)),
  ];
}

export const keyPermissions = ({ owner, group, mode }: Wanted): Permissions => ({ user: owner, group, mode });

export const keyFile = async (context: Context, args: Wanted): Promise<string> =>
  path.join(await liveFolder(context), args.certname ?? args.name, "privkey.pem");

/** Runs certbot, and gives the certificate that is in place afterwards. */
export async function request(context: Context, args: Wanted, renews: boolean): Promise<X509Certificate> {
  // Requests are rationed, so what can fail here fails first.
  ownerIds(keyPermissions(args));
  const program = ["certbot", "letsencrypt", "certbot-auto", "letsencrypt-auto"].find((name) => which(name));
  const folder = await setting(context, "acme.config_dir");
  const more = [...(renews ? ["--force-renewal"] : []), ...(folder ? [`--config-dir=${folder}`] : [])];
  await context.exec([program ?? "certbot", ...certbotArguments(args), ...more], {
    check: true,
    signal: context.job.signal,
  });
  const made = await liveCertificate(context, args.certname ?? args.name);
  if (!made) throw new UserError(`certbot ended well, but left no certificate in ${await liveFolder(context)}.`);
  setPermissions(await keyFile(context, args), keyPermissions(args));
  return made;
}
