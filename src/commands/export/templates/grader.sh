#!/bin/sh
# Adds up the scores of a folder's parts. Usage: run FULL_SCORE < VERDICTS_AND_SCORES
#
# A rejected submission gets no points, so one that has earned a part of them is accepted. One that
# has failed a case and earned none, or all, gets its first failure.
LC_ALL=C exec awk -v full="$1" '
    $1 != "AC" && failure == "" { failure = $1 }
    { score += $2 }
    END {
        is_partial = score > 0 && score < full - 1 / 1024
        printf "%s %.6f\n", (failure == "" || is_partial) ? "AC" : failure, score
    }'
