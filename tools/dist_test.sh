#!/usr/bin/env bash
if (($# < 2)); then
    echo "usage: $0 CONFIG [CHECKPOINT] NPROC [--out FILE] [--cfg-options KEY=VALUE ...]" >&2
    exit 2
fi
if [[ $2 =~ ^[0-9]+$ ]]; then
    exec "$(dirname "$0")/launch.sh" test.py "$2" "$1" "${@:3}"
fi
exec "$(dirname "$0")/launch.sh" test.py "${3:-}" "$1" "$2" "${@:4}"
