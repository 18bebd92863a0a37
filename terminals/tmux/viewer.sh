#!/usr/bin/env bash
# Attaches this terminal to a pane of the private server. If its program fails, prints its last output and exits with its status.
# Usage: viewer.sh own|visit TMUX SOCKET SESSION
# Role `own`: the program is killed when this terminal closes. Role `visit`: it keeps running.

role=$1 session="=$4:"
tmux=("$2" -u -S "$3")
unset TMUX

if [[ $role == own ]]; then
  attach_command=(set -F -t "$session" @hcom-owner '#{client_tty}')
  cleanup_command=(kill-session -t "$session")
else
  attach_command=(set -t "$session" status on)
  cleanup_command=(set -u -t "$session" status)
fi

server_pid=$("${tmux[@]}" display -p '#{pid}') || exit
{
  trap '' HUP
  # tmux built with libutempter (as on Debian) sometimes misses a child's exit. SIGCHLD makes it check again.
  while sleep 0.5 && kill -0 $$ && kill -CHLD "$server_pid"; do :; done
  # A closing window sends SIGHUP more than once, which can interrupt the EXIT trap below.
  [[ $role == own ]] && "${tmux[@]}" "${cleanup_command[@]}"
} </dev/null &>/dev/null &

trap '"${tmux[@]}" "${cleanup_command[@]}" 2>/dev/null' EXIT

"${tmux[@]}" attach -t "$session" ';' "${attach_command[@]}" ';' if -F '#{pane_dead}' detach-client >/dev/null || exit

# pane_dead is set shortly before pane_dead_status or pane_dead_signal.
for _ in {1..20}; do
  [[ $("${tmux[@]}" display -p -t "$session" '#{pane_dead}:#{pane_dead_status}#{pane_dead_signal}' 2>/dev/null) == 1: ]] || break
  sleep 0.05
done

last_output=$("${tmux[@]}" if -F -t "$session" '#{pane_dead}' \
  "display -p -t '$session' '#{?pane_dead_status,#{pane_dead_status},1}' ; capture-pane -p -J -S -50 -t '$session'" 2>/dev/null)
[[ $last_output ]] || exit 0
grep -v -e '^ *$' -e '^Pane is dead' <<<"${last_output#*$'\n'}" >&2
exit "${last_output%%$'\n'*}"
