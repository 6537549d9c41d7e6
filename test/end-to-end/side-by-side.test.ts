// The example's state, on a machine whose /etc/salt belongs to Salt. Saltern's own salt-call stands in for Salt's.
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { needsExecutables, PACKAGE_FOLDER_INSIDE } from "../support/executables.ts";
import { startMachine } from "../support/machine.ts";
import { needsNamespaces } from "../support/needs.ts";
import { until } from "../support/scratch.ts";

const SALTS = {
  master: "interface: 127.0.0.1\nret_port: 4506\npublish_port: 4505\n",
  minion: `master: 127.0.0.2\nmaster_port: 4506\nmaster_finger: '${"ab:".repeat(31)}ab'\nenable_fqdns_grains: false\n`,
  minion_id: "web1\n",
  grains: "role: web\n",
  "pki/minion/minion.pem": "Salt's key\n",
};

test.runIf(needsNamespaces() && needsExecutables())(
  "a state installs Saltern beside Salt, and leaves Salt's files alone",
  async () => {
    const machine = await startMachine();
    onTestFinished(machine.stop);
    for (const [name, text] of Object.entries(SALTS)) await machine.write(`/etc/salt/${name}`, text);
    await machine.write("/etc/salt/saltern.d/00-master.conf", "ret_port: 4516\n");
    const witness = "find /etc/salt /var/{cache,run,log}/salt -type f ! -path '*/saltern.d/*' -exec md5sum {} + | sort";
    const before = await machine.sh(witness);
    await machine.sh(`master serve -d; mkdir /srv/salt/saltern; cp ${PACKAGE_FOLDER_INSIDE}/minion /srv/salt/saltern/`);
    const said = await machine.sh("master keys token --ttl 1h");
    const saltern = {
      master: "127.0.0.1:4516",
      fingerprint: /(?:[0-9a-f]{2}:){31}[0-9a-f]{2}|(?<=--fingerprint )\w+/.exec(said)?.[0],
      token: /--token '?([\w.]+)/.exec(said)?.[1],
    };
    const sls = fs.readFileSync(new URL("../../examples/side-by-side/salt/saltern/init.sls", import.meta.url), "utf8");
    const apply = () => machine.apply(sls, "--local", `pillar=${JSON.stringify({ saltern })}`);

    expect(await apply()).toMatchObject([{ result: true }, { result: true, changes: { retcode: 0 } }]);
    await until("the minion", async () => (await machine.run("master exec web1 test.ping")).status === 0);
    expect(JSON.parse(await machine.sh("master exec -G role:web config.get master --out=json"))).toEqual({
      web1: saltern.master,
    });
    expect((await apply()).map(({ result, changes }) => [result, changes])).toEqual([
      [true, {}],
      [true, {}],
    ]);
    expect(await machine.sh("master exec web1 config.get ret_port unset --out=txt")).toBe("web1: unset");
    expect(await machine.sh(witness)).toBe(before);
  },
);
