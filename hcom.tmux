#!/usr/bin/env bash
# TPM runs only the files in a plugin's root.
exec "$(dirname "$0")/tmux-plugin/load.sh"
