// The `auth.ldap.*` options, checked, and users' names made safe to stand in them.
import type { Config } from "../../../shared/config/config.ts";
import { UserError } from "../../../shared/errors.ts";
import { ldapOptions } from "../access.options.ts";

type Options = ReturnType<typeof ldapOptions.read>;
type Short = { [Name in keyof Options as Name extends `auth.ldap.${infer Rest}` ? Rest : never]: Options[Name] };

export type LdapSettings = Short & { readonly url: URL; readonly depth: "base" | "one" | "sub" };

const USERNAME = /\{\{\s*username\s*\}\}/g;
const DEPTHS = ["base", "one", "sub"] as const;

const asHex = (character: string): string => `\\${character.charCodeAt(0).toString(16).padStart(2, "0")}`;

/** RFC 4515. */
export const inFilter = (value: string): string => value.replace(/[*()\\\0]/g, asHex);

/** RFC 4514. */
export const inDn = (value: string): string => value.replace(/[,+"\\<>;=\0]|^[ #]| $/g, asHex);

export const filled = (template: string, escaped: string): string => template.replace(USERNAME, () => escaped);

/** The value that a DN starts with: `ops` of `cn=ops,dc=example`. Other text stays as it is. */
export function firstValue(dn: string): string {
  const value = /^[\w.-]+=((?:\\.|[^,\\])*)/.exec(dn)?.[1];
  if (value === undefined) return dn;
  return value.replace(/((?:\\[\da-f]{2})+)|\\(.)/gi, (_, hex?: string, plain = "") =>
    hex ? Buffer.from(hex.replaceAll("\\", ""), "hex").toString() : plain,
  );
}

function faultIn(options: Short, url: URL | undefined): string | undefined {
  const { binddn = "", bindpw, filter = "", group_filter = "" } = options;
  const namesUser = (template: string): boolean => filled(template, "") !== template;
  if (options.auth_by_group_membership_only) {
    return "auth.ldap.auth_by_group_membership_only is not supported: it lets users in with no password.";
  }
  if (!url || !/^ldaps?:$/.test(url.protocol)) return "The server must be one ldap:// or ldaps:// address.";
  if (options.starttls && url.protocol === "ldaps:") return "Choose either TLS from the start or auth.ldap.starttls.";
  if (!DEPTHS[options.scope]) return "auth.ldap.scope must be 0, 1 or 2.";
  if ([binddn, filter, group_filter].some((template) => /\{[{%]/.test(filled(template, "")))) {
    return "Of Jinja, auth.ldap.binddn, filter and group_filter take only {{ username }}.";
  }
  if (options.freeipa && !(options.group_basedn && group_filter)) {
    return "auth.ldap.freeipa needs auth.ldap.group_basedn and auth.ldap.group_filter.";
  }
  if (bindpw && !binddn) return "auth.ldap.bindpw needs auth.ldap.binddn.";
  if (bindpw || (options.anonymous && !binddn)) {
    return namesUser(filter) ? undefined : "auth.ldap.filter must hold {{ username }}, as in 'uid={{ username }}'.";
  }
  return namesUser(binddn) ? undefined : "Put {{ username }} in auth.ldap.binddn, or give auth.ldap.bindpw and filter.";
}

export function ldapSettings(config: Config): LdapSettings {
  const entries = Object.entries(ldapOptions.read(config));
  const options = Object.fromEntries(entries.map(([name, value]) => [name.replace("auth.ldap.", ""), value])) as Short;
  const address = options.uri || `${options.tls ? "ldaps" : "ldap"}://${options.server}:${options.port}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const fault = faultIn(options, url);
  if (fault || !url) throw new UserError(fault ?? "");
  return { ...options, url, depth: DEPTHS[options.scope] ?? "sub" };
}
