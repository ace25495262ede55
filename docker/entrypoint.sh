#!/bin/bash
set -e
# shellcheck source=/dev/null
source "$(dirname "$0")/../install/setup.bash"
exec "$@"
