#!/usr/bin/env bash
if (($# < 2)); then
    echo "usage: $0 CONFIG NPROC [--work-dir DIR] [--resume] [--cfg-options KEY=VALUE ...]" >&2
    exit 2
fi
exec "$(dirname "$0")/launch.sh" train.py "$2" "$1" "${@:3}"
