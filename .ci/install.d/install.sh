#!/usr/bin/env bash
# What the installation tests need: git, and the current LTS of Node with npm 12.
set -euo pipefail

command -v git >/dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends git

lts=/opt/hcom-test-lts
[[ -x $lts/bin/node ]] || micromamba create --yes --quiet --prefix "$lts" --override-channels -c conda-forge nodejs=26
export PATH=$lts/bin:$PATH
[[ $(npm --version) == 12.* ]] || npm install --global --prefix "$lts" npm@12
