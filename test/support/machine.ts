// A throw-away machine: this machine's files under an overlay that keeps every write in memory, in mount, network,
// process and host-name namespaces of its own. States that change users, packages, mounts or the firewall run here.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";

/** Tests and benchmarks start at the project's root. */
const project = process.cwd();

// /sys is left empty and /dev is a private copy, so that nothing reaches this machine's kernel settings or disks.
// Of /proc/sys only net/ and the host name are the namespace's own, so the rest is read-only.
const BOOT = `set -e
mount --make-rprivate /
cd "$1"; mount -t tmpfs tmpfs .; cd "$1"; mkdir upper work root
mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root
for folder in tmp run dev; do mount -t tmpfs -o mode=755 tmpfs root/$folder; done
chmod 1777 root/tmp; mkdir -m 1777 root/run/lock root/dev/shm
for device in null zero full random urandom tty; do touch root/dev/$device; mount --bind /dev/$device root/dev/$device; done
ln -s /proc/self/fd root/dev/fd; ln -s fd/0 root/dev/stdin; ln -s fd/1 root/dev/stdout; ln -s fd/2 root/dev/stderr
mkdir root/dev/pts; mount -t devpts -o newinstance,ptmxmode=666 devpts root/dev/pts; ln -s pts/ptmx root/dev/ptmx
mount -t proc proc root/proc
mount --bind root/proc/sys/net root/proc/sys/net; mount --rbind root/proc/sys root/proc/sys; mount -o remount,bind,ro root/proc/sys
mkdir -p root/opt/saltern; mount --bind -o ro "$2" root/opt/saltern
cd root; mkdir -p .old; pivot_root . .old; cd /; umount -l /.old; rmdir /.old
hostname machine; ip link set lo up
rm -f /etc/hosts /etc/resolv.conf; echo '127.0.0.1 localhost machine' >/etc/hosts; echo 'nameserver 127.0.0.1' >/etc/resolv.conf
rm -rf /etc/salt /srv/salt /srv/pillar; mkdir -p /etc/salt /srv/salt /srv/pillar
printf 'id: machine\\nmaster: 127.0.0.1\\nfile_client: local\\n' >/etc/salt/minion
set +e; echo ready; read -r _`;

export type Machine = Awaited<ReturnType<typeof startMachine>>;

/** Guard with `needsNamespaces()`, build first, and call `stop` afterwards: it ends all that was started inside. */
export async function startMachine() {
  const place = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-machine-"));
  const namespaces = ["--mount", "--net", "--uts", "--ipc", "--pid", "--fork", "--kill-child"];
  const holder = spawn("unshare", [...namespaces, "bash", "-c", BOOT, "init", place, project]);
  const ended = once(holder, "exit");
  const complaint = text(holder.stderr);
  const started = await Promise.race([once(holder.stdout, "data").then(() => true), ended.then(() => false)]);
  if (!started) throw new Error(`The machine did not start: ${await complaint}`);
  const ns = `/proc/${holder.pid}/ns`;
  const enter = [`--target=${holder.pid}`, "--mount", "--net", "--uts", "--ipc", `--pid=${ns}/pid_for_children`];
  const PATH = `/opt/saltern/dist/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:${path.dirname(process.execPath)}`;
  const env = { PATH, HOME: "/root", SHELL: "/bin/bash", LC_ALL: "C.UTF-8", TZ: "UTC" };

  /** Runs a bash script inside. `args` are its $1, $2 ... Give what it leaves running other outputs. */
  async function run(script: string, { args = [], input = "" }: { args?: string[]; input?: string | Uint8Array } = {}) {
    // Its input is a socket, which makes bash read ~/.bashrc unless told not to.
    const child = spawn("nsenter", [...enter, "bash", "--norc", "-c", script, "bash", ...args], { env });
    child.stdin.on("error", () => {}).end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { status, stdout, stderr };
  }

  /** Like `run`, but it must succeed, and gives the trimmed output. */
  async function sh(script: string, options = {}): Promise<string> {
    const { status, stdout, stderr } = await run(`set -e; ${script}`, options);
    if (status !== 0) throw new Error(`${script}\nended with ${status}:\n${stdout}${stderr}`);
    return stdout.trim();
  }

  const write = (file: string, content: string | Uint8Array, mode = "644") =>
    sh('mkdir -p "$(dirname "$1")"; cat >"$1"; chmod "$2" "$1"', { args: [file, mode], input: content });

  /** The value of a masterless `salt-call`, whatever its status. */
  async function call(...args: string[]) {
    const { stdout, stderr } = await run('salt-call --out=json "$@"', { args });
    if (!stdout.startsWith("{")) throw new Error(`salt-call ${args.join(" ")}:\n${stdout}${stderr}`);
    return JSON.parse(stdout).local;
  }

  /** Applies an SLS text, and gives its results in the order that they ran. */
  async function apply(sls: string, ...args: string[]) {
    await write("/srv/salt/trial.sls", sls);
    const results = await call("state.apply", "trial", ...args);
    if (Array.isArray(results) || typeof results !== "object") throw new Error(`It did not compile: ${results}`);
    return Object.values(results).sort((a, b) => a.__run_num__ - b.__run_num__);
  }

  /**
   * The property that every state has: a dry run predicts a change and leaves the output of the script `witness` as it
   * was; the apply succeeds and changes it; and after that neither has anything to do. Gives the apply's results.
   */
  async function converges(sls: string, witness: string) {
    const outcomes = (results) =>
      results.map(({ __id__, result, comment }) => [__id__, result, result === false ? comment : ""]);
    const all = (results, result) => results.map(({ __id__ }) => [__id__, result, ""]);
    const before = await run(witness);
    const predicted = await apply(sls, "test=True");
    expect(outcomes(predicted), "the dry run").toEqual(all(predicted, null));
    expect(await run(witness), "after the dry run").toEqual(before);
    const applied = await apply(sls);
    expect(outcomes(applied), "the apply").toEqual(all(applied, true));
    for (const { __id__, changes } of applied) expect(changes, `the changes of ${__id__}`).not.toEqual({});
    expect(await run(witness), "after the apply").not.toEqual(before);
    const again = await apply(sls);
    expect(outcomes(again), "the second apply").toEqual(all(again, true));
    for (const { __id__, changes } of again) expect(changes, `the second changes of ${__id__}`).toEqual({});
    return applied;
  }

  async function stop() {
    holder.stdin.end();
    await ended;
    fs.rmdirSync(place);
  }

  return { run, sh, write, call, apply, converges, stop };
}
