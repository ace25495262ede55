#!/bin/bash
# `make install` links this to .venv/bin/mmec, so that it works in a shell that has sourced nothing.
root=$(dirname "$(readlink -f "$0")")/..
# shellcheck source=/dev/null
source "$root/install/setup.bash"
exec "$root/install/mmec/bin/mmec" "$@"
