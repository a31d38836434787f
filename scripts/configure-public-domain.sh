#!/bin/sh
# Usage: scripts/configure-public-domain.sh DOMAIN --expected-ip IP
set -eu
root=$(cd "$(dirname "$0")/.." && pwd -P)
. "$root/scripts/lib.sh"

s3rm_on_checkout domain "$@"
