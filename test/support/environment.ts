// Every test, and every process it starts, sees the same environment whoever starts the suite.
// The `shell` grain, and with it the shell of `cmd.run`, comes from SHELL; the recorded answers are bash's.
Object.assign(process.env, { SHELL: "/bin/bash", LC_ALL: "C.UTF-8", LANG: "C.UTF-8", TZ: "UTC" });
process.env.PATH = `${process.env.PATH}:/usr/local/sbin:/usr/sbin:/sbin`;
for (const name of ["NODE_EXTRA_CA_CERTS", "TERM", "FORCE_COLOR", "NO_COLOR", "SALT_CONFIG_DIR"]) {
  delete process.env[name];
}
process.umask(0o022);
