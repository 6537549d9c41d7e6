// What the package managers run, as lines of sh. A first install starts nothing: the daemon is not configured yet, and
// with Salt's configuration alone it would reach for Salt's master, or for Salt's port.

const withSystemd = (words: string): string => `if [ -d /run/systemd/system ]; then systemctl ${words} || true; fi`;

export const RELOAD = withSystemd("daemon-reload");

export const afterInstall = (role: string): string =>
  `echo "Next: edit /etc/salt/saltern.d/00-${role}.conf, and run 'systemctl enable --now saltern-${role}'."`;

/** It does not wait, since the upgrade may be a job of the daemon that restarts. */
export const afterUpgrade = (role: string): string => withSystemd(`--no-block try-restart saltern-${role}.service`);

export const beforeRemoval = (role: string): string =>
  `${withSystemd(`stop saltern-${role}.service`)}; rm -f /etc/systemd/system/*.wants/saltern-${role}.service`;

export const purge = (
  role: string,
): string => `rm -rf /etc/saltern/pki/${role} /var/lib/saltern/${role} /var/cache/saltern/${role} /var/run/saltern/${role}
  rm -f /var/log/saltern/${role}.log /var/log/saltern/${role}.log.*
  rmdir /etc/saltern/pki /etc/saltern /var/lib/saltern /var/cache/saltern /var/run/saltern /var/log/saltern 2>/dev/null || true`;
