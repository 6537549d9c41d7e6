// Users of a directory. A password is checked by binding with it.
import { Client, type Entry, InvalidCredentialsError, NoSuchObjectError, SASL_MECHANISMS } from "ldapts";
import { messageOf, UserError } from "../../../shared/errors.ts";
import type { Attempt, Backend } from "./backend.ts";
import { filled, firstValue, inDn, inFilter, type LdapSettings, ldapSettings } from "./ldap-settings.ts";

const LIMIT_MS = 10_000;

/** A connection that lasts until `work` ends. `bound` is a DN and its password. */
async function connected<T>(
  { url, starttls, no_verify }: LdapSettings,
  bound: readonly [string, string] | undefined,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const tls = { host: url.hostname.replace(/^\[|\]$/g, ""), rejectUnauthorized: !no_verify };
  // With any `tlsOptions` the client speaks TLS from the start.
  const tlsOptions = url.protocol === "ldaps:" ? tls : undefined;
  const client = new Client({ url: url.href, tlsOptions, timeout: LIMIT_MS, connectTimeout: LIMIT_MS });
  try {
    if (starttls) await client.startTLS(tls);
    if (bound) await client.bind(...bound);
    return await work(client);
  } finally {
    await client.unbind().catch(() => {});
  }
}

async function search(client: Client, base: string, filter: string, scope: LdapSettings["depth"], wanted = ["1.1"]) {
  return (await client.search(base, { filter, scope, attributes: wanted })).searchEntries;
}

function valuesOf(entry: Entry, attribute: string): string[] {
  const found = Object.entries(entry).find(([name]) => name.toLowerCase() === attribute.toLowerCase());
  return [found?.[1] ?? []].flat().map(String);
}

async function groupsOf(client: Client, settings: LdapSettings, username: string): Promise<string[]> {
  const { basedn, groupou, groupclass, accountattributename: account, groupattribute } = settings;
  const isUser = (value: string): boolean => firstValue(value).toLowerCase() === username.toLowerCase();
  const both = (name: string, value: string, kind: string): string =>
    `(&(${name}=${inFilter(value)})(objectClass=${kind}))`;
  const find = (base: string, filter: string): Promise<Entry[]> =>
    search(client, base, filter, "sub", ["cn", account, groupattribute]).catch((error) => {
      if (error instanceof NoSuchObjectError) return [];
      throw error;
    });
  if (settings.activedirectory) {
    const [user] = await find(basedn, both(account, username, settings.persontype));
    const groups = user ? await find(basedn, both("member", user.dn, groupclass)) : [];
    return groups.flatMap((group) => valuesOf(group, "cn").slice(0, 1));
  }
  if (settings.freeipa) {
    const groups = await find(settings.group_basedn ?? "", filled(settings.group_filter ?? "", inFilter(username)));
    const lists = (group: Entry): boolean => [account, groupattribute].some((one) => valuesOf(group, one).some(isUser));
    return groups.filter(lists).map(({ dn }) => firstValue(dn));
  }
  const entries = await find(groupou ? `ou=${groupou},${basedn}` : basedn, both(account, username, groupclass));
  // An entry is a group that lists the user, or the user's own, which lists the groups.
  return entries.flatMap((entry) => {
    const isOwn = isUser(entry.dn) && account.toLowerCase() !== "memberuid";
    return isOwn ? valuesOf(entry, groupattribute).map(firstValue) : valuesOf(entry, "cn").slice(0, 1);
  });
}

async function check(settings: LdapSettings, attempt: Attempt): Promise<string[] | undefined> {
  const { binddn = "", bindpw, anonymous, basedn, filter = "", depth } = settings;
  const { username, password, needsGroups } = attempt;
  const ownDn = filled(binddn, inDn(username));
  const asSearcher = <T>(work: (client: Client) => Promise<T>): Promise<T> =>
    connected(settings, bindpw ? [ownDn, bindpw] : undefined, work).catch((error) => {
      throw new UserError(`The search as ${bindpw ? binddn : "nobody"} failed: ${error.name}: ${messageOf(error)}`);
    });
  const found =
    bindpw || !binddn
      ? await asSearcher((client) => search(client, basedn, filled(filter, inFilter(username)), depth))
      : [{ dn: ownDn }];
  if (found.length > 1) throw new UserError(`auth.ldap.filter finds ${found.length} entries for ${username}.`);
  const dn = found[0]?.dn;
  // The client would take such a name for a way of binding, and a directory takes an empty password for nobody's.
  if (!dn || !password || (SASL_MECHANISMS as readonly string[]).includes(dn)) return undefined;
  const groups = async (client: Client): Promise<string[]> => (needsGroups ? groupsOf(client, settings, username) : []);
  try {
    const searchesApart = needsGroups && (bindpw || anonymous);
    return await connected(settings, [dn, password], searchesApart ? () => asSearcher(groups) : groups);
  } catch (error) {
    if (error instanceof InvalidCredentialsError) return undefined;
    throw error;
  }
}

export const ldap: Backend = (config) => {
  const settings = ldapSettings(config);
  return (attempt) => check(settings, attempt);
};
