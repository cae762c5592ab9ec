#!/usr/bin/env bash
# Runs N shards under GNU parallel, and merges them. The exit status is that of a single run.
#
#   parallel.sh N COMMAND [ARGUMENT…] [-- MERGE-FLAG…]
#   parallel.sh 8 grade homework -- --csv grades.csv --feedback feedback
#
# GNU parallel takes further options, such as the machines to use, from $PARALLEL.
set -euo pipefail

if [[ $# -lt 2 || ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 N COMMAND [ARGUMENT…] [-- MERGE-FLAG…]" >&2
    exit 2
fi
count=$1
shift
command=()
while [[ $# -gt 0 && $1 != -- ]]; do
    command+=("$1")
    shift
done

reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT

# GNU parallel starts a job for each core, so each shard runs one program at a time.
# A shard that finds a failure exits non-zero, and `merge` is the judge of that.
seq "$count" | parallel --quote --results "$reports/{}.out" \
    env GITHUB_ACTIONS=false runner "${command[@]}" --jobs 1 --shard "{}/$count" --json - >/dev/null 2>&1 || true

for shard in $(seq "$count"); do
    if [[ ! -s $reports/$shard.out ]]; then
        echo "shard $shard/$count wrote no report" >&2
        cat "$reports/$shard.out.err" >&2 || echo "is GNU parallel installed?" >&2
        exit 2
    fi
done
runner merge "$reports"/*.out "${@:2}"
