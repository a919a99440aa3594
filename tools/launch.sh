#!/usr/bin/env bash
# launch.sh SCRIPT NPROC [ARGUMENTS...]: what the other shell scripts here share.
# Several nodes: set NNODES, NODE_RANK, MASTER_ADDR and PORT (or MASTER_PORT) on each.
set -euo pipefail
tools=$(cd "$(dirname "$0")" && pwd)
script=$tools/$1 nproc=$2
shift 2

if [[ ! $nproc =~ ^[1-9][0-9]*$ ]]; then
    echo "error: NPROC must be a number of processes, not '$nproc'." >&2
    exit 2
fi

# The active environment comes first, then the one that `make install` creates.
if [[ -z ${PYTHON:-} ]]; then
    PYTHON=python3
    if [[ -z ${VIRTUAL_ENV:-} && -x $tools/../.venv/bin/python ]]; then
        PYTHON=$tools/../.venv/bin/python
    fi
fi

nodes=${NNODES:-1} port=${PORT:-${MASTER_PORT:-}}
if ((nodes == 1 && nproc == 1)); then
    exec "$PYTHON" "$script" "$@"
elif ((nodes == 1)) && [[ -z $port ]]; then
    # Any free port, so that jobs on one machine do not collide.
    meeting=(--rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1)
else
    meeting=(--node-rank="${NODE_RANK:-0}" --master-addr="${MASTER_ADDR:-127.0.0.1}"
        --master-port="${port:-29500}")
fi

# torchrun would give each process one thread, which wastes a CPU with many cores.
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$((cores > nproc ? cores / nproc : 1))}
exec "$PYTHON" -m torch.distributed.run --nnodes="$nodes" --nproc-per-node="$nproc" \
    "${meeting[@]}" "$script" "$@"
