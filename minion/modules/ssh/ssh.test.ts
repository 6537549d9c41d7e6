import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";
import { until } from "../../../test/support/scratch.ts";
import { parseKeyLine } from "./keys.ts";

test("an option may hold commas, blanks and what looks like a key", () => {
  expect(parseKeyLine('command="echo a,b ssh-rsa \\"X\\"",no-pty sk-ssh-ed25519@openssh.com AAAA me at home')).toEqual({
    options: ['command="echo a,b ssh-rsa \\"X\\""', "no-pty"],
    enc: "sk-ssh-ed25519@openssh.com",
    key: "AAAA",
    comment: "me at home",
  });
  expect(parseKeyLine("# ssh-rsa AAAA")).toBeUndefined();
});

// The port is in the machine's own network.
const SERVER = `mkdir -p /run/sshd /srv/keys; cd /srv/keys; useradd -m -p '*' sam; useradd -m kim
for name in host client other; do ssh-keygen -q -t ed25519 -N '' -C "$name key" -f $name; done
ssh-keygen -q -t ecdsa -N '' -f second
/usr/sbin/sshd -f /dev/null -h $PWD/host -h $PWD/second -o ListenAddress=127.0.0.1:2222 -o PidFile=none`;

const LOGIN =
  "ssh -F none -n -p 2222 -i /srv/keys/client -o BatchMode=yes -o StrictHostKeyChecking=yes sam@127.0.0.1 true";
const WITNESS = "cat /home/*/.ssh/* /etc/ssh/ssh_known_hosts /etc/ssh/keys/*";

describe.runIf(needsNamespaces() && needsProgram("sshd", "ssh", "useradd"))("SSH keys", () => {
  let machine: Machine;
  const keys = { host: "", client: "", other: "" };
  beforeAll(async () => {
    machine = await startMachine();
    await machine.sh(SERVER);
    await until("sshd", async () => (await machine.run("ssh-keyscan -p 2222 127.0.0.1")).stdout);
    for (const name of ["host", "client", "other"] as const)
      keys[name] = await machine.sh(`cut -d' ' -f2 /srv/keys/${name}.pub`);
  });
  afterAll(() => machine.stop());

  test("a real login works once both keys are in place, and not after they are gone", async () => {
    const fingerprint = await machine.sh("ssh-keygen -lf /srv/keys/host.pub | cut -d' ' -f2");
    const [auth, host] = await machine.converges(
      `
${keys.client}: {ssh_auth.present: [user: sam, enc: ed25519, comment: laptop, options: ['command="echo in, at last"', no-pty]]}
127.0.0.1: {ssh_known_hosts.present: [port: 2222, fingerprint: "${fingerprint}"]}`,
      WITNESS,
    );
    expect(auth?.changes).toEqual({ [keys.client]: "New" });
    expect(host?.changes).toMatchObject({
      old: null,
      new: [{ key: keys.host, hostname: expect.stringMatching(/^\|1\|/) }],
    });
    expect(await machine.sh(LOGIN)).toBe("in, at last");
    expect(await machine.sh("stat -c '%U %a' /home/sam/.ssh{,/authorized_keys} /etc/ssh/ssh_known_hosts")).toBe(
      "sam 700\nsam 600\nroot 644",
    );
    await machine.converges("gone: {ssh_auth.absent: [user: sam, source: /srv/keys/client.pub]}", WITNESS);
    expect((await machine.run(LOGIN)).stderr).toContain("Permission denied");
    await machine.converges("127.0.0.1: {ssh_known_hosts.absent: [port: 2222]}", WITNESS);
    expect((await machine.run(LOGIN)).stderr).toContain("Host key verification failed");
  });

  test("a changed host key is replaced, and what shares its line is kept", async () => {
    await machine.write(
      "/srv/known",
      `# note\n[127.0.0.1]:2222,twin ssh-ed25519 ${keys.other}\n@revoked git ssh-ed25519 ${keys.other}`,
    );
    await machine.converges(
      `
127.0.0.1: {ssh_known_hosts.present: [port: 2222, config: /srv/known, enc: ssh-ed25519, hash_known_hosts: False]}
git: {ssh_known_hosts.present: [config: /srv/known, enc: ed25519, key: "${keys.client}"]}`,
      "cat /srv/known",
    );
    expect((await machine.sh("cat /srv/known")).split("\n").slice(0, 4)).toEqual([
      "# note",
      `twin ssh-ed25519 ${keys.other}`,
      `@revoked git ssh-ed25519 ${keys.other}`,
      `[127.0.0.1]:2222 ssh-ed25519 ${keys.host}`,
    ]);
    expect(await machine.sh("ssh-keygen -F git -f /srv/known")).toContain(keys.client);
    expect(await machine.call("ssh.recv_known_host_entries", "127.0.0.1", "port=2222")).toHaveLength(2);
  });

  test("manage keeps exactly the given keys, in the file that config names", async () => {
    await machine.write(
      "/etc/ssh/keys/kim",
      `# by hand\nssh-ed25519 ${keys.host} stale\nssh-ed25519 ${keys.client} old`,
    );
    await machine.write("/srv/salt/more.pub", `\uFEFF# more\r\nssh-ed25519 ${keys.other} two words \r\n`);
    const [managed] = await machine.converges(
      `all: {ssh_auth.manage: [user: kim, config: /etc/ssh/keys/%u, source: salt://more.pub, ssh_keys: ["ssh-ed25519 ${keys.client} new"]]}`,
      WITNESS,
    );
    expect(managed?.changes).toEqual({ [keys.host]: "Key removed", [keys.client]: "Updated", [keys.other]: "New" });
    expect(await machine.sh("cat /etc/ssh/keys/kim")).toBe(
      `# by hand\nssh-ed25519 ${keys.client} new\nssh-ed25519 ${keys.other} two words`,
    );
  });

  test("a wrong fingerprint, a bad key and a link to another's file are refused", async () => {
    await machine.sh(
      "echo keep >/srv/roots; mkdir -p /home/kim/.ssh; cd /home/kim/.ssh; ln -s /srv/roots linked; chown -h kim linked",
    );
    const before = await machine.run(WITNESS);
    const results = await machine.apply(`
127.0.0.1: {ssh_known_hosts.present: [user: kim, port: 2222, fingerprint: "aa:bb"]}
not-a-key: {ssh_auth.present: [user: kim]}
${keys.client}: {ssh_auth.present: [user: kim, comment: "one\\ntwo"]}
${keys.other}: {ssh_auth.present: [user: kim, config: .ssh/linked]}`);
    expect(results.map(({ result, comment }) => result === false && comment)).toEqual(
      ["that fingerprint", "base64", "one line", "not followed"].map((word) => expect.stringContaining(word)),
    );
    expect(await machine.run(WITNESS)).toEqual(before);
  });
});
