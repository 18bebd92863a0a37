#!/usr/bin/env bash
# Key binding handler. Usage: act.sh ACTION PANE CLIENT. Text is read from tmux here, never passed on a command line.
root=${0%/*/*}
action=$1 client=$3
export TMUX_PANE=$2

expand_format() { tmux -u display -p ${TMUX_PANE:+-t "$TMUX_PANE"} "$1"; }

# The text is passed through an option so that tmux expands it neither as a format nor as a strftime pattern.
show_message() {
  local text="hcom: ${1#Error: } "
  text=${text//$'\n'/ }
  # tmux 3.2 rejects `display -c`.
  [[ $(expand_format '#{version}') == 3.2* ]] && client=
  tmux set -g @hcom-message "${text//\#/##}" \; display ${client:+-c "$client"} -d 5000 '#{@hcom-message}' 2>/dev/null
}

find_hcom() {
  local candidate built=
  [[ -f $root/dist/main.cjs ]] && built=$root/bin/hcom
  for candidate in "${command/#\~/$HOME}" hcom "$HOME/.hcom/bin/hcom" "$built"; do
    hcom=$candidate
    type -P "$hcom" && return
  done
  show_message "not installed. Run 'npm run setup' in $root, or set @hcom-command to the path of hcom."
  return 1
}

# Usage: open_popup WIDTH HEIGHT ARGS... With -EE the popup stays open after a failure, so the error can be read.
open_popup() {
  tmux display-popup -EE -c "$client" -t "$TMUX_PANE" -d '#{pane_current_path}' -w "$1" -h "$2" \
    env "TMUX_PANE=$TMUX_PANE" "$hcom" "${@:3}"
}

# A hidden agent has no window, so it is attached in a popup.
focus_agent() {
  local error_text
  error_text=$("$hcom" attach "$1" 2>&1) && return
  [[ $error_text == *'needs a terminal'* ]] || return
  open_popup "$size" "$size" attach "$1"
}

find_installed_cli() {
  local name program
  while read -r name program; do
    type -P "$program" >/dev/null && echo "$name" && return
  done < <("$hcom" clis)
}

spawn_agent() {
  local line error_text=
  [[ $tool ]] || tool=$(find_installed_cli)
  [[ $tool ]] || { show_message "no agent CLI is on tmux's PATH. Install one, or see: hcom --help" && return; }
  # After the `Names:` line, the daemon reports any launch failure.
  while read -r line; do
    [[ $line == Names:* ]] && focus_agent "${line#* }" && return
    error_text+="$line "
  done < <("$hcom" 1 "$tool" --no-run-here --dir="${directory%?}" 2>&1)
  show_message "$error_text"
}

# If the current pane is the target of the previous jump (@hcom-jump), advances to the following agent.
focus_next_agent() {
  local listing line last_jump selected='' is_next=''
  listing=$("$hcom" waiting 2>&1) || { show_message "$listing" && return; }
  [[ $listing ]] || { show_message 'nobody is waiting for you.' && return; }
  last_jump=$(expand_format '#{@hcom-jump}')
  while read -r line; do
    [[ -z $selected || $is_next ]] && selected=$line
    is_next=
    [[ "$TMUX_PANE ${line%% *}" == "$last_jump" ]] && is_next=1
  done <<<"$listing"
  focus_agent "${selected%% *}"
  tmux set -g @hcom-jump "$(tmux list-clients -F '#{client_name} #{pane_id}' | awk -v c="$client" '$1 == c { print $2 }') ${selected%% *}"
  show_message "$selected"
}

write_message() {
  local quote=()
  if [[ $1 == --quote ]]; then
    selection=$(mktemp) && trap 'rm -f "$selection"' EXIT && cat >"$selection" || return
    quote=(--quote "$selection")
  fi
  open_popup 80% 14 dashboard --only write "${quote[@]}"
}

# One tmux call reads all values. The directory is last and read to EOF, because its name may contain newlines.
{ read -r command; read -r tool; read -r size; IFS= read -r -d '' directory; } < <(
  expand_format $'#{@hcom-command}\n#{@hcom-default-tool}\n#{@hcom-popup-size}\n#{pane_current_path}'
)
if find_hcom; then
  case $action in
    spawn) spawn_agent ;;
    next) focus_next_agent ;;
    write) write_message "$4" ;;
    form) open_popup 80% 14 dashboard --only spawn --tool "$tool" ;;
    kill) open_popup 80% 14 dashboard --only kill ;;
    dashboard) open_popup "$size" "$size" dashboard --popup --tool "$tool" ;;
    lookout) error_text=$("$hcom" lookout 2>&1) || show_message "$error_text" ;;
  esac
fi >/dev/null 2>&1
# tmux would overlay the pane with any output or a nonzero exit status.
exit 0
