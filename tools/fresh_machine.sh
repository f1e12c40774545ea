#!/usr/bin/env bash
# Runs a command as on a new machine: with an empty cache, and with only git, Node.js, Deno and
# Debian's essential programs on PATH. `--with PROGRAM`, given first, leaves it one more.
set -euo pipefail
programs=(git node npm npx deno awk)
while [ "$1" = --with ]; do
  programs+=("$2")
  shift 2
done

machine=$(mktemp -d)
trap 'chmod -R u+rwx "$machine"; rm -rf "$machine"' EXIT
mkdir "$machine/programs"
dpkg-query --show --showformat '${Essential} ${binary:Package}\n' | sed -n 's/^yes //p' |
  xargs dpkg-query --listfiles | grep -E '^(/usr)?/bin/[^/]+$' | xargs ln -sf -t "$machine/programs"
for program in "${programs[@]}"; do
  ln -sf "$(command -v "$program")" "$machine/programs/"
done

# Deno's own downloads are kept, to save time.
export DENO_DIR=${DENO_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/deno}
env -u CI -u FLOWBENCH_TEST_BINARY PATH="$machine/programs" XDG_CACHE_HOME="$machine/cache" "$@"
