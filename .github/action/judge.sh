#!/usr/bin/env bash
# Runs the runner with $ARGUMENTS, and ends with its exit status.
set -euo pipefail

# xargs understands quotes as a shell does, but expands and runs nothing.
lines=$(xargs printf '%s\n' <<<"$ARGUMENTS")
command=(runner)
while IFS= read -r word; do
    if [[ -n $word ]]; then command+=("$word"); fi
done <<<"$lines"
exec "${command[@]}"
