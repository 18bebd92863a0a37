#!/usr/bin/env bash
# A current tmux beside Debian's, TPM, the shells that get completions, a real desktop notifier, and the picture's fonts.
set -euo pipefail

DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
  tmux-plugin-manager zsh fish libnotify-bin dunst dbus-daemon xvfb fonts-dejavu-core fonts-symbola
micromamba create -y -q -p /opt/hcom-test-tmux -c conda-forge tmux=3.6a
