#!/usr/bin/env bash
# Loads the plugin into the tmux server that runs this script. Idempotent.
plugin_directory=$(cd "$(dirname "$0")" && pwd)

get_option() { tmux -u show -gqv "$1"; }

# Usage: bind_key ACTION DEFAULT_KEY NOTE. The bound commands contain only ids, so no user input reaches a shell.
bind_key() {
  local key handler="#{@hcom-act} $1 #{pane_id} #{q:client_name}" command
  key=$(get_option "@hcom-key-$1")
  key=${key:-$2}
  [[ $key == off ]] && return
  [[ $key == ';' ]] && key='\;'
  command=(run-shell -b "$handler")
  if [[ $1 == write ]]; then
    command=(if -F '#{selection_present}' "send -X pipe-and-cancel '$handler --quote'" "run-shell -b '$handler'")
  fi
  if [[ $(tmux list-keys -T prefix -- "$key" 2>/dev/null) ]] || ! tmux bind -N "hcom: $3" -- "$key" "${command[@]}"; then
    skipped+=("$1")
  fi
}

bind_keys() {
  local key skipped=()
  # Remove existing hcom bindings first, because an @hcom-key-* option may have changed.
  tmux list-keys -T prefix | awk '/#\{@hcom-act\}/ { print $4 }' | while read -r key; do
    [[ $key == \\[^\;] ]] && key=${key#\\}
    tmux unbind -- "$key"
  done
  bind_key spawn a 'Spawn an agent'
  bind_key form A 'Spawn agents from a form'
  bind_key next g 'Go to the agent that has waited longest'
  bind_key dashboard h 'Open the dashboard'
  bind_key write e 'Write a message, or send the selection'
  bind_key kill K 'Kill an agent or a tag'
  tmux set -g @hcom-skipped-keys "${skipped[*]}"
}

# Expands #{hcom_*} placeholders, and adds them to options that still have tmux's default value.
install_formats() {
  local name value new_value part
  local default_status_right='#{?window_bigger,[#{window_offset_x}#,#{window_offset_y}] ,}"#{=21:pane_title}" %H:%M %d-%b-%y'
  local default_window_format='#I:#W#{?window_flags,#{window_flags}, }'
  for name in status-left status-right window-status-format window-status-current-format pane-border-format set-titles-string; do
    value=$(get_option $name)
    new_value=$value
    if [[ $(get_option @hcom-decorate) != off ]]; then
      [[ $value == "$default_window_format" ]] && new_value="#I:#{hcom_window}${value#*W}"
      if [[ $value == "$default_status_right" && $(get_option status-left) != *hcom[_-]status* ]]; then
        new_value="#{hcom_status}$value"
        [[ $(get_option status-right-length) == 40 ]] && tmux set -g status-right-length 80
      fi
    fi
    for part in status window pane; do
      local from="#{hcom_$part}" to="#{E:@hcom-$part-format}"
      new_value=${new_value//"$from"/$to}
    done
    [[ $new_value == "$value" ]] || tmux set -g "$name" "${new_value/%;/\\;}"
  done
}

if [[ $(tmux -V) =~ ^tmux\ ([12]\.|3\.[01]([^0-9]|$)) ]]; then
  echo "hcom: the plugin needs tmux 3.2 or later, not $(tmux -V)." >&2
  exit 1
fi
apostrophe="'\\''"
tmux set -g @hcom-act "'${plugin_directory//\'/$apostrophe}/act.sh'"
tmux source-file - <"$plugin_directory/formats.conf"
bind_keys
install_formats
tmux run-shell -b '#{@hcom-act} lookout'
