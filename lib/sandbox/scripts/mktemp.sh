#!/bin/sh
# With no template, macOS's `mktemp` ignores TMPDIR and writes to a folder that all runs share,
# which the profile forbids. This one stands before it on PATH, and gives it a template.
real=/usr/bin/mktemp flags= prefix=tmp
case " $* " in *" --"*) exec $real "$@" ;; esac
while getopts :dqut: option; do
  case $option in
    t) prefix=$OPTARG ;;
    [dqu]) flags="$flags -$option" ;;
    *) exec $real "$@" ;;
  esac
done
[ $OPTIND -gt $# ] || exec $real "$@"
exec $real $flags "${TMPDIR%/}/$prefix.XXXXXXXX"
