#!/usr/bin/env bash
# What the tests on real agent CLIs need besides the CLIs themselves, which they install from npm.
set -euo pipefail

# Pi, CodeBuddy and Qwen Code need a newer Node than hcom does.
node=/opt/hcom-test-node
[[ -x $node/bin/node ]] || micromamba create --yes --quiet --prefix "$node" --override-channels -c conda-forge nodejs=24

# The tests bring up loopback in a network namespace of their own, and Gemini CLI looks for processes with pgrep.
if ! command -v ip >/dev/null || ! command -v pgrep >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends iproute2 procps
fi
