#!/usr/bin/env bash
# The real terminals that the pane tests drive. kitty and xterm draw in software on a virtual display.
set -euo pipefail

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
  tmux kitty xterm xvfb libgl1 libgl1-mesa-dri libxcursor1 libxi6 fonts-dejavu-core

# The newest Zellij that conda-forge has, which is too old to drive and so counts as a plain terminal.
zellij=/opt/hcom-test-zellij
[[ -x $zellij/bin/zellij ]] || micromamba create --yes --quiet --prefix "$zellij" --override-channels -c conda-forge zellij=0.43.1
