import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { call, type Keywords } from "../../../shared/functions/call.ts";
import { toPlain, toValue, type Value } from "../../../shared/values/value.ts";
import { type TestSite, testContext } from "../../../test/support/context.ts";
import { applyState, converges } from "../../../test/support/converges.ts";
import { needsProgram } from "../../../test/support/needs.ts";

const V2 = { options: { features: { x509_v2: true } } };

const AUTHORITY = {
  CN: "Test CA",
  C: "DE",
  O: "Müller, Söhne",
  basicConstraints: "critical CA:true",
  keyUsage: "critical cRLSign, keyCertSign",
  subjectKeyIdentifier: "hash",
  authorityKeyIdentifier: "keyid,issuer:always",
  days_valid: 3650,
};

async function site(options: TestSite = {}, key: Keywords = { algo: "ec" }) {
  const context = testContext(options);
  const at = (name: string) => `${context.root}/out/${name}`;
  const tools = {
    ...{ context, at },
    signer: { signing_private_key: at("ca.key"), signing_cert: at("ca.crt") },
    settles: (state: string, name: string, args = {}) =>
      converges(context, `x509.${state}_managed`, { name: at(name), ...args }),
    apply: (state: string, name: string, args = {}, test = false) =>
      applyState(context, `x509.${state}_managed`, { name: at(name), ...args }, { test }),
    run: async (fun: string, args: Value[], kwargs = {}) => toPlain(await call(context, `x509.${fun}`, args, kwargs)),
    openssl: (line: string) =>
      execFileSync("openssl", line.split(" "), { cwd: at(""), encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] }),
  };
  await tools.settles("private_key", "ca.key", key);
  await tools.settles("certificate", "ca.crt", { ...AUTHORITY, signing_private_key: at("ca.key") });
  await tools.apply("private_key", "web.key", { algo: "ec" });
  return tools;
}

describe.runIf(needsProgram("openssl"))("x509", () => {
  test.each([{ bits: 2048 }, { algo: "ec", keysize: 384 }, { algo: "ed25519" }, { algo: "ed448" }])(
    "openssl trusts what a CA with the key %o signs",
    async (key) => {
      const { at, signer, settles, openssl } = await site({}, key);
      const names = "DNS:web.test, IP:192.0.2.1, IP:2001:db8::1";
      const leaf = {
        CN: "web",
        subjectAltName: names,
        authorityKeyIdentifier: "keyid",
        extendedKeyUsage: "serverAuth",
      };
      await settles("certificate", "web.crt", { ...signer, ...leaf, public_key: at("web.key") });
      const checks = "-x509_strict -purpose sslserver -verify_hostname web.test -verify_ip 2001:db8::1";
      expect(openssl(`verify -check_ss_sig -CAfile ca.crt ${checks} web.crt`)).toContain("OK");
      expect(fs.statSync(at("ca.key")).mode & 0o777).toBe(0o600);
    },
  );

  test("every extension reads back in openssl", async () => {
    const { at, signer, settles, openssl } = await site(V2);
    const extensions: Record<string, [written: unknown, ...shown: string[]]> = {
      basicConstraints: [{ critical: true, ca: true, pathlen: 0 }, "critical CA:TRUE, pathlen:0"],
      keyUsage: [["critical", "keyAgreement", "decipherOnly"], "critical Key Agreement, Decipher Only"],
      extendedKeyUsage: ["clientAuth, 1.2.3.4", "TLS Web Client Authentication, 1.2.3.4"],
      subjectAltName: [[{ dns: "*.bücher.test" }, "email:a@b.test"], "DNS:*.xn--bcher-kva.test, email:a@b.test"],
      issuerAltName: ["URI:http://ca.test/", "Alternative Name: URI:http://ca.test/"],
      authorityInfoAccess: ["OCSP;URI:http://o.test/,caIssuers;URI:http://c.test/", "OCSP - URI:http://o.test/ CA Iss"],
      crlDistributionPoints: [
        [{ fullname: "URI:http://l.test/", reasons: ["keyCompromise"] }],
        "Reasons: Key Compromise",
      ],
      certificatePolicies: [
        { "1.2.3.5": ["https://p.test/", { organization: "Org", noticeNumbers: [1, 2], text: "Mind" }] },
        "CPS: https://p.test/ User Notice: Organization: Org Numbers: 1, 2 Explicit Text: Mind",
      ],
      policyConstraints: ["requireExplicitPolicy:3", "Require Explicit Policy:3"],
      inhibitAnyPolicy: [0, "Inhibit Any Policy: 0"],
      nameConstraints: [
        "permitted;IP:192.168.0.0/255.255.0.0,excluded;email:.com",
        "Permitted: IP:192.168.0.0/255.255.0.0 Excluded: email:.com",
      ],
      noCheck: [true, "OCSP No Check"],
      tlsfeature: ["status_request", "TLS Feature: status_request"],
      nsComment: ["Made here", "Comment: Made here"],
      nsCertType: ["server", "Cert Type: SSL Server"],
    };
    const written = Object.fromEntries(Object.entries(extensions).map(([name, [value]]) => [name, value]));
    const fixed = { serial_number: "FF:01", not_before: "2020-01-01 00:00:00", not_after: "2060-01-01 00:00:00" };
    const args = { ...signer, ...written, ...fixed, subject: "CN=a\\,b,O=Org", private_key: at("web.key") };
    await settles("certificate", "all.der", { ...args, encoding: "der", digest: "sha512" });
    const text = openssl("x509 -inform der -in all.der -noout -text -nameopt RFC2253").replace(/\s+/g, " ");
    const shown = Object.values(extensions).flatMap(([, ...words]) => words);
    for (const words of [...shown, "(0xff01)", "00:00:00 2060", "Subject: CN=a\\,b,O=Org", "SHA512"]) {
      expect(text).toContain(words);
    }
  });

  test("a certificate is signed again only for a reason", async () => {
    const { at, signer, settles, apply, run, openssl } = await site(V2);
    const args = { ...signer, CN: "web", private_key: at("web.key"), days_valid: 40, days_remaining: 10 };
    const changes = async (more: object) =>
      (await settles("certificate", "web.crt", { ...args, ...more })).applied.changes;
    expect(await changes({})).toEqual({ created: at("web.crt") });
    const serial = openssl("x509 -in web.crt -noout -serial");
    expect(await changes({ append_certs: [at("ca.crt")] })).toEqual({ additional_certs: true });
    await changes({});
    expect(await changes({ mode: 640 })).toEqual({ mode: "0640" });
    expect(openssl("x509 -in web.crt -noout -serial")).toBe(serial);
    expect(await run("will_expire", [at("web.crt"), 50])).toMatchObject({ cn: "web", will_expire: true });
    expect(await changes({ days_remaining: 50, days_valid: 100 })).toEqual({ expiration: true });
    await apply("private_key", "web.key", { algo: "ec", new: true });
    expect(await changes({ CN: "shop", subjectAltName: "DNS:shop.test" })).toEqual({
      private_key: true,
      subject_name: "CN=shop",
      extensions: { added: ["subjectAltName"], changed: [], removed: [] },
    });
    expect(await run("verify_private_key", [at("web.key"), at("web.crt")])).toBe(true);
  });

  test("it adopts and reads what openssl made, and keeps its key identifier and a key beside it", async () => {
    const { at, apply, run, openssl } = await site();
    const extensions = "subjectKeyIdentifier=AB:CD\nkeyUsage=critical,keyCertSign,cRLSign\nauthorityKeyIdentifier=none";
    fs.writeFileSync(at("old.cnf"), `[req]\ndistinguished_name=n\nx509_extensions=e\n[n]\n[e]\n${extensions}\n`);
    const pem = openssl("req -x509 -config old.cnf -key web.key -days 200 -subj /CN=Old/C=DE");
    fs.writeFileSync(at("old.pem"), fs.readFileSync(at("web.key")) + pem);
    const args = { signing_private_key: at("web.key"), commonName: "Old", C: "DE", keyUsage: AUTHORITY.keyUsage };
    const wanted = { ...args, subjectKeyIdentifier: "hash" };
    expect(await apply("certificate", "old.pem", wanted)).toMatchObject({ result: true, changes: {} });
    const hash = openssl("x509 -in old.pem -noout -subject_hash").trim().toUpperCase();
    const fields = {
      "X509v3 Extensions": { subjectKeyIdentifier: "AB:CD", keyUsage: "critical Certificate Sign, CRL Sign" },
    };
    const renewed = await apply("certificate", "old.pem", { ...wanted, days_remaining: 300 });
    expect(renewed.changes.Certificate).toMatchObject({
      Old: { ...fields, Subject: { CN: "Old", C: "DE" }, "Subject Hash": hash.replace(/..(?!$)/g, "$&:") },
      New: fields,
    });
    expect(await run("verify_private_key", [at("old.pem"), at("web.key")])).toBe(true);
  });

  test("a key is never replaced for its passphrase, and never shown", async () => {
    const { at, settles, apply, run, openssl } = await site();
    const before = await run("get_public_key", [at("web.key")]);
    await settles("private_key", "web.key", { algo: "ec", passphrase: "hunter2" });
    expect(openssl("pkey -in web.key -passin pass:hunter2 -pubout")).toBe(before);
    expect((await apply("private_key", "web.key", { algo: "ec", passphrase: "wrong" })).comment).toContain("overwrite");
    expect((await apply("private_key", "web.key", { algo: "ec" })).result).toBe(false);
    await settles("private_key", "web.key", { passphrase: "new", cipher: "aes_128_cbc", overwrite: true });

    const text = fs.readFileSync(at("web.key"), "utf8");
    fs.writeFileSync(at("copy.key"), "old\n");
    const results = await settles("pem", "copy.key", { text: text.replaceAll("\n", "") });
    expect(fs.readFileSync(at("copy.key"), "utf8")).toBe(text);
    expect(JSON.stringify(results)).not.toContain("BEGIN");
  });

  test("requests, policies and revocation lists", async () => {
    const { context, at, signer, settles, run, openssl } = await site({ pillar: {} });
    const policy = [signer, { O: "Policy" }, { days_valid: 200 }, { copypath: at("issued") }, { prepend_cn: true }];
    const pillar = await context.pillar.current();
    pillar.set("x509_signing_policies", toValue({ web: policy }));
    await settles("csr", "web.csr", {
      private_key: at("web.key"),
      CN: "../web",
      O: "Own",
      subjectAltName: "DNS:web.test",
    });
    expect(openssl("req -in web.csr -verify -noout -text")).toContain("DNS:web.test");
    await settles("certificate", "web.crt", {
      csr: at("web.csr"),
      signing_policy: "web",
      not_after: "2090-01-01 00:00:00",
    });
    expect(await run("read_certificate", [at("web.crt")])).toMatchObject({
      Subject: { CN: "../web", O: "Policy" },
      "X509v3 Extensions": { subjectAltName: "DNS:web.test" },
    });
    expect(await run("expires", [at("web.crt"), 201])).toBe(true);
    expect(fs.readdirSync(at("issued"))).toEqual([expect.stringMatching(/^\.\._web-[\dA-F:]+\.crt$/)]);
    expect(JSON.stringify(await run("get_signing_policy", ["web"]))).not.toContain("ca.key");
    for (const request of [{ public_key: at("ca.key") }, { signing_cert: at("web.crt") }, { copypath: at("") }, {}]) {
      expect(await run("sign_remote_certificate", ["web"], { kwargs: request })).toMatchObject({ data: null });
    }

    const list = { ...signer, extensions: { cRLNumber: "auto" } };
    const check = () => openssl("verify -crl_check -CRLfile ca.crl -CAfile ca.crt web.crt");
    await settles("crl", "ca.crl", list);
    expect(check()).toContain("OK");
    const revoked = [{ web: [{ certificate: at("web.crt") }, { reason: "keyCompromise" }] }, { serial_number: "0A" }];
    await settles("crl", "ca.crl", { ...list, revoked });
    expect(check).toThrow("certificate revoked");
    expect(openssl("crl -in ca.crl -noout -text")).toMatch(/CRL Number:\s+2\s.*Key Compromise/s);
    expect(await run("verify_crl", [at("ca.crl"), at("ca.crt")])).toBe(true);
  });

  test("bad arguments write nothing, and a dry run waits for a key", async () => {
    const { at, signer, apply } = await site();
    const faults: [object, string][] = [
      [{ keyUsage: "digitalSignatur" }, "Did you mean 'digitalSignature'?"],
      [{ subjectAltName: "web.test" }, "must start with DNS:"],
      [{ subjectAltName: "IP:300.1.1.1" }, "not an IP address"],
      [{ C: "Germany" }, "two letters"],
      [{ not_after: "2030-02-30 00:00:00" }, "a time in UTC"],
      [{ signing_private_key: at("web.key") }, "not the key of signing_cert"],
      [{ signing_policy: "absent" }, "no signing policy 'absent'"],
      [{ encoding: "pkcs12" }, "pem, der"],
      [{ public_key: at("later.key") }, "later.key"],
      [{ ca_server: "ca", signing_policy: "web" }, "needs a master"],
    ];
    const args = { ...signer, CN: "web", public_key: at("web.key") };
    for (const [fault, words] of faults) {
      const outcome = await apply("certificate", "web.crt", { ...args, ...fault });
      expect(outcome).toMatchObject({ result: false, comment: expect.stringContaining(words) });
    }
    expect(fs.existsSync(at("web.crt"))).toBe(false);
    expect((await apply("certificate", "web.crt", { ...args, public_key: at("later.key") }, true)).result).toBe(null);
  });
});
