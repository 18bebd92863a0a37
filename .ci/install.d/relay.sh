#!/usr/bin/env bash
# The broker that the relay's tests start on loopback, and the tool that makes their certificates.
set -euo pipefail

DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends mosquitto openssl
