// The minion's systemd unit. The packages and `minion install` write the same one.

/** Not `salt-minion`, so that both can run on one host. */
export const MINION_SERVICE = "saltern-minion";

/** `command` is the line that starts the daemon, already quoted for systemd. */
export const minionUnit = (command = "/usr/bin/minion serve"): string => `[Unit]
Description=Saltern minion
After=network.target

[Service]
Type=notify
NotifyAccess=all
ExecStart=${command}
ExecReload=/bin/sh -c 'kill -HUP $MAINPID'
# Jobs, and the programs that they start, outlive a restart of the daemon.
KillMode=process
# A job that runs out of memory does not take the daemon with it.
OOMPolicy=continue
Restart=on-failure
RestartSec=5

[Install]
WantedBy=multi-user.target
`;
