# Shell functions for inside a sandbox. `start_service` reads $name, $command, $ready and $seconds.
# Services keep their data in $folder of the temp folder, and $user is an ordinary one.
# A program is root only in a container, and its services then become an ordinary user.

services=${TMPDIR:-/tmp}/$folder
as_user=
if [ "$(id -u)" = 0 ]; then
  as_user="setpriv --reuid $user --regid $user --clear-groups"
fi

in_data() (
  cd "$data" && DATA=$data HOME=$data exec $as_user /bin/sh -c "$1"
)

# Keeps the first 4 MiB at most. Unlike head, dd writes each piece at once.
first_part() {
  dd bs=1024 count=4096 2>/dev/null
  exec cat >/dev/null
}

try_service() {
  mkdir -p "$data" && chmod 700 "$data" && state=$(mktemp -d "$services/start.XXXXXX") || exit 1
  [ -z "$as_user" ] || chown -hR "$user:$user" "$data"
  # The outer brackets make orphans of them, so that the program has no children it did not start.
  ( (in_data "$command" || echo "its command ended with exit $?" >"$state/failed") \
    </dev/null 2>&1 | first_part >"$state/log" 2>&1 & ) >/dev/null 2>&1
  ( (ulimit -f 8192; until in_data "$ready" >"$state/check" 2>&1; do
    sleep 0.05 && [ ! -e "$state/failed" ] || exit
  done && : >"$state/ready") </dev/null >/dev/null 2>&1 & )
  deadline=$(($(date +%s) + seconds))
  until [ -e "$state/ready" ]; do
    [ ! -s "$state/failed" ] || return 1
    if [ "$(date +%s)" -gt "$deadline" ]; then
      echo "it was not ready after $seconds s" >"$state/failed"
      give_up
    fi
    sleep 0.05
  done
}

give_up() {
  # Its last words may still be in the pipe.
  sleep 0.2
  echo "the service $name did not start: $(cat "$state/failed"). Its log:" >&2
  tail -n 20 "$state/log" >&2
  [ ! -s "$state/check" ] || { echo "Its readiness check said:"; tail -n 5 "$state/check"; } >&2
  exit 1
}

start_service() {
  data=$services/data-$name
  # The data of the worker's last turn is kept, unless the service cannot start from it.
  if [ -d "$data" ]; then
    try_service && return
    chmod -R u+rwX "$data"
    rm -rf "$data"
  fi
  try_service || give_up
}
