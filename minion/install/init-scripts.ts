// The service, for machines without systemd. `command` starts the daemon.
import { shellQuote } from "../../shared/values/shell-words.ts";
import { MINION_SERVICE } from "./unit.ts";

const line = (words: readonly string[]): string => words.map(shellQuote).join(" ");

export const sysvScript = (command: readonly string[]): string => `#!/bin/sh
### BEGIN INIT INFO
# Provides:          ${MINION_SERVICE}
# Required-Start:    $remote_fs $network
# Required-Stop:     $remote_fs $network
# Default-Start:     2 3 4 5
# Default-Stop:      0 1 6
# Short-Description: Saltern minion
### END INIT INFO
# chkconfig: 2345 97 04
# description: Saltern minion

pidfile=/var/run/${MINION_SERVICE}.pid

# A daemon that was killed leaves its file behind, and its number may be another's by now.
running() {
  pid=$(cat "$pidfile" 2>/dev/null) && grep -qsF "$pidfile" "/proc/$pid/cmdline"
}

start() {
  running || (cd / && ${line(command)} --daemon --pid-file "$pidfile")
}

stop() {
  running || return 0
  kill "$pid"
  for _ in $(seq 450); do
    running || return 0
    sleep 0.2
  done
  kill -KILL "$pid"
}

case "$1" in
  start) start ;;
  stop) stop ;;
  restart) stop && start ;;
  reload | force-reload) running && kill -HUP "$pid" ;;
  status) if running; then echo "${MINION_SERVICE} is running"; else echo "${MINION_SERVICE} is stopped"; exit 3; fi ;;
  *) echo "Usage: $0 start|stop|restart|reload|status" >&2; exit 2 ;;
esac
`;

/** OpenRC evaluates the command and its arguments once more, so they are quoted twice. */
export const openrcScript = ([program = "", ...words]: readonly string[]): string => `#!/sbin/openrc-run

description="Saltern minion"
supervisor=supervise-daemon
command=${shellQuote(line([program]))}
command_args=${shellQuote(line(words))}
error_log=/var/log/${MINION_SERVICE}.log
respawn_delay=5
respawn_max=0
retry=TERM/90/KILL/5
extra_started_commands=reload

depend() {
  use net dns
}

reload() {
  supervise-daemon "$RC_SVCNAME" --signal HUP
}
`;
