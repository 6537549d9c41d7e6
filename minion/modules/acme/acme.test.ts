import fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { testContext } from "../../../test/support/context.ts";
import { applyState, converges, snapshot } from "../../../test/support/converges.ts";
import { needsProgram } from "../../../test/support/needs.ts";
import { scratch } from "../../../test/support/scratch.ts";

/** Keeps certbot's layout: live/NAME holds links into archive/NAME. */
const CERTBOT = `#!/bin/sh
set -e
for word; do case $word in
  --config-dir=*) cd "\${word#*=}";; --cert-name=*) name=\${word#*=};; --domains=*) domains=\${word#*=};;
esac; done
case "$*" in *--config-dir=*) echo "$*" > asked;; *) exit 2;; esac
case $domains in *refused*) echo "Some challenges have failed." >&2; exit 1;; esac
case "$*" in *--force-renewal*) ;; *) [ -e "live/$name" ] && exit 0;; esac
mkdir -p "archive/$name" "live/$name"
openssl req -x509 -newkey ed25519 -nodes -days 90 -subj "/CN=$name" -keyout "archive/$name/privkey$$.pem" \\
  -out "archive/$name/cert$$.pem" -addext "subjectAltName=DNS:$(echo "$domains" | sed 's/,/,DNS:/g')"
for part in cert privkey; do ln -sf "../../archive/$name/$part$$.pem" "live/$name/$part.pem"; done
`;

afterEach(() => void vi.unstubAllEnvs());

test.runIf(needsProgram("openssl"))("acme.cert obtains, widens and renews a certificate", async () => {
  const [bin, folder] = [scratch({ certbot: CERTBOT }), scratch()];
  fs.chmodSync(`${bin}/certbot`, 0o755);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  const context = testContext({ options: { "acme.config_dir": folder } });
  const own = { owner: process.getuid?.(), group: process.getgid?.(), server: "https://127.0.0.1:1/directory" };
  const args = { name: "shop.test", email: "ann@shop.test", webroot: "/srv/my site", renew: 14, ...own };
  const watched = { observe: () => snapshot(folder) };

  const { applied } = await converges(context, "acme.cert", args, watched);
  expect(applied.changes).toMatchObject({ new: { subject_alt_names: ["shop.test"] } });
  expect(fs.readFileSync(`${folder}/asked`, "utf8")).toContain("--authenticator=webroot --webroot-path=/srv/my site");
  expect(fs.statSync(`${folder}/live/shop.test/privkey.pem`).mode & 0o777).toBe(0o640);
  await converges(context, "acme.cert", { ...args, aliases: ["www.shop.test"] }, watched);
  const tightened = await converges(context, "acme.cert", { ...args, mode: 600 }, watched);
  expect(tightened.applied.changes).toEqual({ mode: "0600" });

  expect((await applyState(context, "acme.cert", { ...args, renew: 100 })).comment).toContain("was renewed");
  expect(await call(context, "acme.needs_renewal", ["shop.test", 30])).toBe(false);
  expect(await call(context, "acme.certs")).toEqual(["shop.test"]);
  expect(await applyState(context, "acme.cert", { ...args, name: "refused.test" })).toMatchObject({
    result: false,
    comment: expect.stringContaining("challenges have failed"),
  });
});
