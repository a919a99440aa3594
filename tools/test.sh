#!/usr/bin/env bash
# test.sh CONFIG [CHECKPOINT] [--out FILE] [--cfg-options KEY=VALUE ...]
NNODES=1 exec "$(dirname "$0")/launch.sh" test.py 1 "$@"
