// A real sshd in a throw-away machine, which is its own client too. Its keys and known_hosts exist only in there.
import { PACKAGE_FOLDER_INSIDE } from "./executables.ts";
import type { Machine } from "./machine.ts";
import { until } from "./scratch.ts";
import { QUIET } from "./site.ts";

export const PASSWORD = "it's a $ecret";
export const PASSPHRASE = "open sesame";

/** `root` and `ops` take the key /keys/id, and its copy /keys/locked. `pat` has a password, which its sudo asks for too. */
const SET_UP = `rm -rf /root/.ssh /etc/ssh/* /etc/sudoers.d/* /var/tmp/.saltern-*; mkdir -p /keys /run/sshd; chmod 1777 /var/tmp
: >/root/.bashrc
for key in host other id; do ssh-keygen -q -t ed25519 -N '' -f /keys/$key; done
cp /keys/id /keys/locked; ssh-keygen -q -p -a 1 -N "$2" -f /keys/locked >/dev/null; chmod 644 /keys/id.pub
echo "127.0.0.* $(cat /keys/host.pub)" >/keys/known
for user in ops pat; do userdel $user 2>/dev/null || true; useradd -m -s /bin/sh $user; done
usermod -p '*' root; usermod -p '*' ops; echo "pat:$1" | chpasswd
printf 'ops ALL=(ALL) NOPASSWD: ALL\\npat ALL=(ALL) ALL\\nDefaults timestamp_timeout=0\\n' >/etc/sudoers.d/users
cat >/etc/ssh/sshd_config <<END
HostKey /keys/host
AuthorizedKeysFile /keys/id.pub
StrictModes no
UsePAM no
PermitRootLogin prohibit-password
MaxStartups 100
SetEnv PATH=/stand-ins:/usr/sbin:/usr/bin:/sbin:/bin
END
/usr/sbin/sshd -E /tmp/sshd.log`;

export const SSH_OPTIONS = {
  ssh_minion_opts: QUIET,
  ssh_priv: "/keys/id",
  known_hosts_file: "/keys/known",
  minion_binary: `${PACKAGE_FOLDER_INSIDE}/minion`,
};

export async function startSshd(machine: Machine): Promise<void> {
  await machine.sh(SET_UP, { args: [PASSWORD, PASSPHRASE] });
  await until("sshd", async () => (await machine.run("ss -Hltn sport = :22")).stdout);
}
