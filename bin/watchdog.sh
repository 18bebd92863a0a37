#!/usr/bin/env bash
# Restarts the daemon when it dies or hangs. Usage: watchdog.sh DAEMON_PID COMMAND...
# Stdin is a pipe from the daemon, which writes "beat" as a heartbeat and "bye" before a clean shutdown.
daemon_pid=$1
shift
missed_heartbeats=0
while :; do
  read_started_at=$SECONDS
  if read -r -t 4 message; then
    [[ $message == bye ]] && exit 0
    missed_heartbeats=0
  elif ((SECONDS - read_started_at < 3)); then
    break # bash 3.2 returns the same status for EOF as for a timeout
  elif ((++missed_heartbeats == 3)); then
    # Three short timeouts, because a system suspend expires one. The open pipe proves that the pid was not reused.
    kill -KILL "$daemon_pid"
  fi
done
sleep 0.2
exec "$@" </dev/null
