import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Config } from "../../../shared/config/config.ts";
import { type Data, toDict } from "../../../shared/values/value.ts";
import { startFleet } from "../../../test/support/fleet.ts";
import { needsProgram } from "../../../test/support/needs.ts";
import { BASE, SLAPD, startSlapd } from "../../../test/support/slapd.ts";
import { ldap } from "./ldap.ts";

const person = (uid: string, rdn = uid, more = "") =>
  `dn: uid=${rdn},ou=People,${BASE}\nobjectClass: inetOrgPerson\nuid: ${uid}\ncn: x\nsn: same\nuserPassword: secret\n${more}`;
const unit = (name: string) => `dn: ou=${name},${BASE}\nobjectClass: organizationalUnit\nou: ${name}\n`;
const group = (name: string, rest: string) => `dn: cn=${name},ou=Groups,${BASE}\ncn: ${name}\n${rest}\n`;

const ODD = "lee, (j*)";
const ENTRIES = [
  `dn: ${BASE}\nobjectClass: dcObject\nobjectClass: organization\no: x\ndc: example\n`,
  ...[unit("People"), unit("Groups"), person("reader"), person(ODD, "lee\\, (j*)")],
  person("ann", "ann", `seeAlso: cn=on\\, call,ou=Groups,${BASE}\n`),
  group("ops", `objectClass: posixGroup\ngidNumber: 1\nmemberUid: ann\nmemberUid: ${ODD}`),
  group("dba", "objectClass: posixGroup\ngidNumber: 2\nmemberUid: reader"),
  group("named", `objectClass: groupOfNames\nmember: uid=ann,ou=People,${BASE}`),
];

const DIRECT = { binddn: `uid={{ username }},ou=People,${BASE}` };
const SEARCHING = { binddn: `uid=reader,ou=People,${BASE}`, bindpw: "secret", filter: "uid={{username}}" };

describe.runIf(needsProgram(SLAPD, "openssl"))("against OpenLDAP", () => {
  let server: Awaited<ReturnType<typeof startSlapd>>;
  beforeAll(async () => {
    server = await startSlapd(ENTRIES.join("\n"));
  });
  afterAll(() => server.stop());

  function optionsOf(given: Record<string, Data>): Record<string, Data> {
    const all = Object.entries({ server: "127.0.0.1", port: server.port, basedn: BASE, ...given });
    return Object.fromEntries(all.map(([name, value]) => [`auth.ldap.${name}`, value]));
  }

  async function groupsOf(options: Record<string, Data>, username = "ann", password = "secret") {
    const config = { written: toDict(optionsOf(options)), places: new Map() } as Config;
    return ldap(config, new Map())({ username, password, address: "", needsGroups: true });
  }

  test.each([
    ["as the user", DIRECT],
    ["after a search", SEARCHING],
    ["after an anonymous search", { anonymous: true, filter: "(uid={{ username }})" }],
  ])("binds %s, and takes a name for nothing but text", async (_, options) => {
    expect([await groupsOf(options), await groupsOf(options, ODD)]).toEqual([["ops"], ["ops"]]);
    for (const password of ["wrong", ""]) expect(await groupsOf(options, "ann", password)).toBeUndefined();
    for (const name of ["bob", "an*", "ann)(uid=*", "ann,ou=People", "\\61nn", "$&"]) {
      expect(await groupsOf(options, name), name).toBeUndefined();
    }
  });

  test("finds groups by a user's attribute, by the member's DN, and by a filter", async () => {
    const byUser = { groupou: "", groupclass: "person", accountattributename: "uid", groupattribute: "seeAlso" };
    expect(await groupsOf({ ...SEARCHING, ...byUser })).toEqual(["on, call"]);
    expect(await groupsOf({ ...SEARCHING, ...byUser }, "reader")).toEqual([]);
    const byDn = { activedirectory: true, accountattributename: "uid", groupclass: "groupOfNames" };
    expect(await groupsOf({ ...SEARCHING, ...byDn })).toEqual(["named"]);
    const group_filter = `(member=uid={{ username }},ou=People,${BASE})`;
    const byFilter = { freeipa: true, group_basedn: BASE, group_filter, accountattributename: "member" };
    expect(await groupsOf({ ...DIRECT, ...byFilter })).toEqual(["named"]);
    expect(await groupsOf({ ...DIRECT, groupou: "Missing" })).toEqual([]);
  });

  test("checks the certificate, with TLS from the start or after STARTTLS", async () => {
    for (const tls of [{ starttls: true }, { tls: true, port: server.tlsPort }]) {
      await expect(groupsOf({ ...DIRECT, ...tls })).rejects.toThrow(/self-signed/);
      expect(await groupsOf({ ...DIRECT, ...tls, no_verify: true })).toEqual(["ops"]);
    }
  });

  test("a fault of the set-up is an error, and lets nobody in", async () => {
    await expect(groupsOf({ ...SEARCHING, bindpw: "wrong" })).rejects.toThrow(/search as uid=reader/);
    await expect(groupsOf({ ...SEARCHING, filter: "sn={{ username }}" }, "same")).rejects.toThrow(/finds 3 entries/);
    await expect(groupsOf({ binddn: SEARCHING.binddn })).rejects.toThrow(/Put \{\{ username/);
    await expect(groupsOf({ ...SEARCHING, filter: "uid={{ username | lower }}" })).rejects.toThrow(
      /only \{\{ username/,
    );
    await expect(groupsOf({ ...DIRECT, auth_by_group_membership_only: true })).rejects.toThrow(/not supported/);
    expect(await groupsOf({ binddn: "{{ username }}" }, "EXTERNAL")).toBeUndefined();
  });

  test("the built master signs in by group, and trusts NODE_EXTRA_CA_CERTS", async () => {
    const external_auth = { ldap: { "ops%": ["@test"] } };
    const fleet = await startFleet({
      masterOptions: { external_auth, ...optionsOf({ ...SEARCHING, starttls: true }) },
    });
    await fleet.stop("master");
    fleet.env.NODE_EXTRA_CA_CERTS = server.certificate;
    await fleet.start("master");
    const asked = (name: string) => fleet.sh(`salt-run -a ldap --username ${name} --password secret test.arg hello`);
    expect(await asked("ann")).toMatchObject({ status: 0, stdout: expect.stringContaining("hello") });
    expect(await asked("reader")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Could not authenticate"),
    });
  });
});
