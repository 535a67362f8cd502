#!/bin/sh
# Runs a test program with a 24 MiB disk of its own, which it may fill.
disk=$(mktemp -d)
trap 'rmdir "$disk"' EXIT
# shellcheck disable=SC2016
unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=24m tmpfs "$0" && exec "$@" -disk "$0"' "$disk" "$@"
