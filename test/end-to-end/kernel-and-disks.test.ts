import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";

describe.runIf(needsNamespaces() && needsProgram("mkfs.ext4", "blkid"))("in a throw-away machine", () => {
  let machine: Machine;
  beforeAll(async () => {
    machine = await startMachine();
  });
  afterAll(() => machine.stop());

  const standIn = (name: string, script: string) =>
    machine.write(`/usr/local/sbin/${name}`, `#!/bin/bash\n${script}\n`, "755");
  const changesOf = (results: { changes: unknown }[]) => results.map(({ changes }) => changes);
  const failures = (...causes: RegExp[]) =>
    causes.map((cause) => ({ result: false, comment: expect.stringMatching(cause) }));

  test("sysctl.present sets the kernel and the file, and a refused value reaches neither", async () => {
    await machine.write("/etc/sysctl.conf", "# kept\r\nnet.ipv4.ip_default_ttl=64");
    const results = await machine.converges(
      `
net.ipv4.ip_default_ttl: {sysctl.present: [value: 77]}
net.ipv4.ip_local_port_range: {sysctl.present: [value: 20000  30000, config: /etc/new/ports.conf]}`,
      "cat /etc/sysctl.conf /etc/new/ports.conf /proc/sys/net/ipv4/ip_default_ttl",
    );
    expect(results[0].changes).toEqual({ "net.ipv4.ip_default_ttl": 77 });
    expect(
      await machine.apply(`
net.ipv4.ip_default_ttl: {sysctl.present: [value: many]}
net.no_such: {sysctl.present: [value: 1]}`),
    ).toMatchObject(failures(/does not take/, /no parameter/));
    expect(await machine.sh("cat /etc/sysctl.conf")).toBe("# kept\r\nnet.ipv4.ip_default_ttl = 77");
    expect(await machine.call("sysctl.get", "net.ipv4.ip_local_port_range")).toBe("20000\t30000");
  });

  const MOUNTS = "grep ' /mnt' /proc/mounts; cat /etc/fstab";

  test("file systems are mounted, remounted, replaced and unmounted", async () => {
    await machine.sh("mkdir -p /srv/one /srv/two /mnt/listed; touch /srv/two/mark; echo '# kept' >/etc/fstab");
    const sls = (opts: string, source: string) => `
/mnt/a b/: {mount.mounted: [device: tmpfs, fstype: tmpfs, mkmnt: True, opts: "${opts}"]}
/mnt/bound: {mount.mounted: [device: ${source}, fstype: none, mkmnt: True, opts: [bind, ro]]}`;
    const first = await machine.converges(sls("size=1%,mode=0750,noexec,nofail", "/srv/one"), MOUNTS);
    expect(changesOf(first)).toEqual(Array(2).fill({ mount: true, persist: "new" }));

    const second = await machine.converges(sls("size=2m,mode=0750", "/srv/two"), MOUNTS);
    expect(second[0].changes).toEqual({
      umount: "Forced remount because options (noexec,size=2048k) changed",
      persist: "update",
    });
    expect(await machine.sh("ls /mnt/bound; test -w /mnt/bound || cat /etc/fstab")).toBe(
      "mark\n# kept\ntmpfs\t\t/mnt/a\\040b\ttmpfs\tsize=2m,mode=0750\t0 0\n/srv/two\t\t/mnt/bound\tnone\tbind,ro\t0 0",
    );
    const { opts } = (await machine.call("mount.active"))["/mnt/a\\040b"];
    expect([opts.includes("size=2048k"), opts.includes("noexec")]).toEqual([true, false]);
    expect((await machine.call("disk.usage"))["/mnt/a b"]).toMatchObject({ filesystem: "tmpfs", "1K-blocks": "2048" });
    expect(await machine.call("disk.percent", "/mnt/a b")).toBe("0%");

    await machine.sh("rm /var/cache/saltern/minion/mounts.json");
    expect(changesOf(await machine.apply(sls("size=2m,mode=0750", "/srv/two"))), "as found").toEqual([{}, {}]);
    expect(
      await machine.apply(`
/mnt/bound: {mount.mounted: [device: /srv/typo, fstype: none, opts: bind]}
/mnt/none: {mount.mounted: [device: tmpfs, fstype: tmpfs]}
/: mount.unmounted`),
    ).toMatchObject(failures(/left as it is/, /mkmnt/, /root file system/));

    const last = await machine.converges(
      `
/mnt/a b: {mount.unmounted: [persist: True]}
/mnt/bound: {mount.unmounted: [device: /srv/two]}
/srv/two: {mount.fstab_absent: [fs_file: /mnt/bound]}
tmpfs: {mount.fstab_present: [fs_file: /mnt/listed, fs_vfstype: tmpfs]}`,
      MOUNTS,
    );
    expect(changesOf(last)).toEqual([
      { umount: true, persist: "purged" },
      { umount: true },
      { persist: "removed" },
      { persist: "new" },
    ]);
    expect(await machine.sh("grep -o ' /mnt[^ ]*' /proc/mounts")).toBe("/mnt/listed");
    expect(await machine.call("mount.fstab")).toEqual({
      "/mnt/listed": { device: "tmpfs", fstype: "tmpfs", opts: ["defaults"], dump: "0", pass: "0" },
    });
  });

  test("an image is formatted once, and again only by force", async () => {
    await machine.sh("truncate -s 8M /tmp/disk.img");
    const [made] = await machine.converges("/tmp/disk.img: blockdev.formatted", "cksum /tmp/disk.img");
    expect(made.changes).toEqual({ old: "", new: "ext4" });
    expect(await machine.apply("/tmp/disk.img: {blockdev.formatted: [fs_type: ext2]}")).toMatchObject(
      failures(/holds ext4/),
    );
    const { UUID, TYPE } = (await machine.call("disk.blkid", "/tmp/disk.img"))["/tmp/disk.img"];
    expect(TYPE).toBe("ext4");
    const results = await machine.apply(`
listed: {mount.fstab_present: [name: /tmp/disk.img, fs_file: /data, fs_vfstype: ext4, mount_by: uuid, mount: False]}
/tmp/disk.img: {blockdev.formatted: [fs_type: ext2, force: True]}`);
    expect(changesOf(results)).toEqual([{ persist: "new" }, { old: "ext4", new: "ext2" }]);
    expect(await machine.sh("tail -1 /etc/fstab")).toBe(`UUID=${UUID}\t\t/data\text4\tdefaults\t0 0`);
  });

  test("swap space and kernel modules, against stand-ins", async () => {
    await standIn("swapon", 'echo "$1 file 1020 0 -2" >>/tmp/swaps');
    await standIn("lsmod", "echo 'Module Size Used by'; sed 's/$/ 16384 0/' /tmp/loaded");
    await standIn(
      "modprobe",
      '[[ $1 != br* ]] && echo "Module $1 not found" >&2 && exit 1; printf "bridge\\nbr_netfilter\\n" >>/tmp/loaded',
    );
    await standIn("rmmod", 'sed -i "/^$1$/d" /tmp/loaded');
    await machine.sh(`
      echo 'Filename Type Size Used Priority' >/tmp/swaps; mount --bind /tmp/swaps /proc/swaps; echo floppy >/tmp/loaded
      mkdir -p /lib/modules/$(uname -r); echo kernel/fs/ext4/ext4.ko >/lib/modules/$(uname -r)/modules.builtin
      mkdir -p /etc/modules-load.d; echo floppy | tee /etc/modules >/etc/modules-load.d/salt_managed.conf`);
    const results = await machine.converges(
      `
/swapfile: mount.swap
net: {kmod.present: [mods: [br-netfilter, ext4], persist: True]}
floppy: {kmod.absent: [persist: True]}`,
      "cat /tmp/swaps /tmp/loaded /etc/fstab /etc/modules /etc/modules-load.d/salt_managed.conf",
    );
    expect(changesOf(results)).toEqual([
      { type: "file", size: "1020", used: "0", priority: "-2", persist: "new" },
      { br_netfilter: "loaded", bridge: "loaded" },
      { floppy: "removed" },
    ]);
    expect(await machine.call("kmod.mod_list", "True")).toEqual(["br_netfilter"]);
    expect(await machine.apply("nothing: kmod.present")).toMatchObject(failures(/not found/));
  });

  test("SELinux, against stand-ins", async () => {
    await standIn("setenforce", "echo $1 >/sys/fs/selinux/enforce");
    await standIn(
      "setsebool",
      `[[ $* == '-P httpd_can_sendmail=on' ]] && sed -i 's/(off  ,  off)/(on   ,   on)/' /tmp/se/boolean`,
    );
    await standIn(
      "semanage",
      `case "$*" in
        *' -l') cat /tmp/se/$1 ;;
        'fcontext --add --type web_t /srv/www(/.*)?') echo '/srv/www(/.*)?    all files    system_u:object_r:web_t:s0 ' >>/tmp/se/fcontext ;;
        'fcontext --delete --ftype d /old') sed -i /^.old/d /tmp/se/fcontext ;;
        'port --add --proto tcp --type http_port_t 81') sed -i 's/80,/81, 80,/' /tmp/se/port ;;
        *) exit 1 ;;
      esac`,
    );
    await standIn(
      "semodule",
      `case $1 in
        -lfull) cat /tmp/se/modules ;;
        -i) echo "400 $(basename $2 .pp) pp" >>/tmp/se/modules ;;
        -d) sed -i "/ $2 /s/$/ disabled/" /tmp/se/modules ;;
      esac`,
    );
    await standIn(
      "restorecon",
      `[[ -e /tmp/se/labelled ]] && exit
      if [[ $1 == -n ]]; then verb='Would relabel'; else verb=Relabeled; echo yes >/tmp/se/labelled; fi
      echo "$verb /srv from system_u:object_r:var_t:s0 to system_u:object_r:web_t:s0"`,
    );
    await machine.sh(`
      mkdir -p /sys/fs/selinux /etc/selinux /tmp/se; cd /tmp/se; echo 0 >/sys/fs/selinux/enforce; echo policy >/srv/salt/own.pp
      printf 'SELINUX=permissive\\nSELINUXTYPE=targeted\\n' >/etc/selinux/config
      printf 'SELinux boolean  State  Default Description\\n\\nhttpd_can_sendmail  (off  ,  off)  Allow httpd to send mail\\n' >boolean
      echo '/old    directory    system_u:object_r:var_t:s0 ' >fcontext
      echo 'http_port_t    tcp    80, 443' >port; echo '100 zebra pp' >modules`);
    const results = await machine.converges(
      `
enforcing: selinux.mode
httpd_can_sendmail: {selinux.boolean: [value: True, persist: True]}
own: {selinux.module: [install: True, source: salt://own.pp]}
zebra: {selinux.module: [module_state: Disabled]}
/srv/www(/.*)?: {selinux.fcontext_policy_present: [sel_type: web_t]}
/old: {selinux.fcontext_policy_absent: [filetype: d]}
/srv: {selinux.fcontext_policy_applied: [recursive: True]}
tcp/81: {selinux.port_policy_present: [sel_type: http_port_t]}`,
      "cat /tmp/se/* /etc/selinux/config /sys/fs/selinux/enforce",
    );
    expect(changesOf(results)).toMatchObject([
      { old: "Permissive", new: "Enforcing" },
      { State: { old: "off", new: "on" }, Default: { old: "off", new: "on" } },
      { installed: "own" },
      { disabled: "zebra" },
      { old: {}, new: { "/srv/www(/.*)?": { filetype: "all files", sel_type: "web_t" } } },
      { old: { "/old": { filetype: "directory", sel_type: "var_t", sel_level: "s0" } } },
      { "/srv": { old: { sel_type: "var_t" }, new: { sel_type: "web_t" } } },
      { old: null, new: { port: "81, 80, 443" } },
    ]);
    expect(await machine.sh("cat /etc/selinux/config")).toBe("SELINUX=enforcing\nSELINUXTYPE=targeted");
  });

  test("the network functions read the machine's interfaces and routes", async () => {
    await machine.sh(`
      ip link add eth0 address 02:00:00:00:00:01 type veth peer name eth1; ip link set eth0 up; ip link set eth1 up
      ip addr add 10.1.0.10/24 brd + dev eth0; ip addr add 10.1.0.9/24 dev eth0; ip addr add 100.64.0.1/30 dev eth1
      ip addr add fd00::1/64 dev eth0 nodad; ip route add default via 10.1.0.1
      ip neigh add 10.1.0.1 lladdr 02:00:00:00:00:02 dev eth0`);
    const calls = `interfaces() ip_addrs() ip_addrs('eth1,l*',True) ip_addrs(type='private') ip_addrs6(cidr='fd00::/8') subnets()
      in_subnet('10.0.0.0/8') interface_ip('eth0') hw_addr('eth0') default_route() get_route('10.9.9.9') arp() get_hostname()`;
    const list = calls.split(/\s+/).map((one) => `salt.network.${one}`);
    await machine.write("/tmp/probe", `{{ [${list}] | tojson }}`);
    const [links, ...answers] = await machine.call("slsutil.renderer", "/tmp/probe", "default_renderer=jinja|json");
    expect(links.eth0).toMatchObject({
      up: true,
      parent: "eth1",
      inet: [{ address: "10.1.0.10", netmask: "255.255.255.0", broadcast: "10.1.0.255", label: "eth0" }],
      secondary: [{ type: "inet", address: "10.1.0.9", broadcast: null }],
    });
    expect(answers).toEqual([
      ["10.1.0.9", "10.1.0.10", "100.64.0.1"],
      ["100.64.0.1", "127.0.0.1"],
      ["10.1.0.9", "10.1.0.10"],
      ["fd00::1"],
      ["10.1.0.0/24", "100.64.0.0/30"],
      true,
      "10.1.0.10",
      "02:00:00:00:00:01",
      [
        {
          addr_family: "inet",
          destination: "0.0.0.0",
          gateway: "10.1.0.1",
          netmask: "0.0.0.0",
          flags: "UG",
          interface: "eth0",
        },
      ],
      { destination: "10.9.9.9", gateway: "10.1.0.1", interface: "eth0", source: "10.1.0.10" },
      { "02:00:00:00:00:02": "10.1.0.1" },
      "machine",
    ]);
  });

  test.runIf(needsProgram("ping"))("network.ping reaches loopback", async () => {
    expect(await machine.call("network.ping", "127.0.0.1")).toContain("4 packets transmitted");
  });

  test("ps.pkill ends what matches, and spares its own process", async () => {
    const pid = await machine.sh(`
      cp /bin/sleep /tmp/a-sleeper-with-a-long-name; /tmp/a-sleeper-with-a-long-name 600 >/dev/null 2>&1 &
      until grep -q ^a-sleeper /proc/$!/comm; do sleep 0.05; done; echo $!`);
    expect(await machine.call("ps.pgrep", "with-a-long-name")).toEqual([Number(pid)]);
    expect(await machine.call("ps.pkill", "a-sleeper", "user=nobody")).toBeNull();
    const { stdout } = await machine.run("exec salt-call --out=json ps.pkill a-sleeper full=True");
    expect(JSON.parse(stdout).local).toEqual({ killed: [Number(pid)] });
  });
});
