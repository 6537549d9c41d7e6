import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";
import { crontabText, parseCrontab } from "./crontab.ts";
import { setJob } from "./edits.ts";

const FROM_SALT = `# my own
1 2 * * * mine
# Lines below here are managed by Salt, do not edit
MAILTO=ops
# Nightly
# and loud SALT_CRON_IDENTIFIER:backup
0 3 * * * backup --all
# SALT_CRON_IDENTIFIER:old
#DISABLED#5 * * * * old
7 7 * * * nameless
# SALT_CRON_IDENTIFIER:warm  up
@reboot warm  up
`;

test("lines that are not understood are kept", () => {
  const text = `${FROM_SALT}\n# a note\n0\t1\t*\t*\t*\ttabs\nnonsense\n# the end\n`;
  expect(crontabText(parseCrontab(text))).toBe(text);
});

test("a random field is picked once, within its span", () => {
  const job = { when: ["random", "9:11", "random", "*", "*"], cmd: "x", commented: false };
  const first = setJob(parseCrontab(""), job).tab ?? parseCrontab("");
  expect(first.entries[0]?.lines).toEqual([expect.stringMatching(/^[1-5]?\d (9|10|11) [12]?\d \* \* x$/)]);
  expect(setJob(first, job)).toEqual({ outcome: "present" });
});

describe.runIf(needsNamespaces() && needsProgram("crontab", "useradd"))("crontabs", () => {
  let machine: Machine;
  beforeAll(async () => {
    machine = await startMachine();
    await machine.sh("useradd tim; useradd flo");
  });
  afterAll(() => machine.stop());

  test("one that Salt wrote is taken over as it is, and then edited", async () => {
    await machine.sh("crontab -u tim -", { input: FROM_SALT });
    const same = await machine.apply(`
MAILTO: {cron.env_present: [user: tim, value: ops]}
backup --all: {cron.present: [user: tim, identifier: backup, minute: 0, hour: random, comment: "Nightly\\nand loud"]}
old: {cron.present: [user: tim, minute: 5, commented: True]}
nameless: {cron.present: [user: tim, minute: 7, hour: 7, identifier: null]}
warm  up: {cron.present: [user: tim, special: "@reboot"]}
mine: {cron.absent: [user: tim]}`);
    expect(same.map(({ result, changes }) => [result, changes])).toEqual(Array(6).fill([true, {}]));
    const applied = await machine.converges(
      `
MAILTO: {cron.env_absent: [user: tim]}
EMPTY: {cron.env_present: [user: tim]}
backup --new: {cron.present: [user: tim, identifier: backup, special: "@daily"]}
old: {cron.absent: [user: tim]}
nameless: {cron.present: [user: tim, minute: "*/7", dayweek: MON]}
warm  up: {cron.absent: [user: tim]}`,
      "crontab -u tim -l",
    );
    expect(applied[2]?.changes).toEqual({ tim: "backup --new" });
    expect((await machine.sh("crontab -u tim -l")).split("\n")).toEqual([
      ...FROM_SALT.split("\n").slice(0, 3),
      'EMPTY=""',
      "# Nightly",
      "# and loud SALT_CRON_IDENTIFIER:backup",
      "@daily backup --new",
      "# SALT_CRON_IDENTIFIER:nameless",
      "*/7 * * * mon nameless",
    ]);
    expect(await machine.call("cron.list_tab", "tim")).toMatchObject({
      pre: ["# my own", "1 2 * * * mine"],
      special: [{ spec: "@daily", identifier: "backup", comment: "Nightly\nand loud", commented: false }],
    });
  });

  test("a whole one comes from a template, and bad jobs leave it alone", async () => {
    await machine.write("/srv/salt/tab", "\uFEFF0 {{ hour }} * * * tidy\r\n@reboot wake");
    await machine.converges(
      "salt://tab: {cron.file: [user: flo, template: jinja, context: {hour: 4}]}",
      "crontab -u flo -l",
    );
    const results = await machine.apply(`
late: {cron.present: [user: flo, minute: 61]}
"two\\n* * * * * lines": {cron.present: [user: flo]}
lost: {cron.present: [user: nosuchuser]}`);
    expect(results.map(({ result }) => result)).toEqual([false, false, false]);
    expect(await machine.sh("crontab -u flo -l")).toBe("0 4 * * * tidy\n@reboot wake");
  });
});
