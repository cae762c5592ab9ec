#!/bin/sh
# Lets a judge call the problem's own checker and interactor, which speak another protocol.
#
# Usage: run INPUT ANSWER FEEDBACK_FOLDER [SETTING...]
#   partial       Partial credit is accepted. Otherwise it is a wrong answer.
#   worth=POINTS  An accepted output's part of POINTS is written to score.txt. Otherwise partial
#                 credit is written to score_multiplier.txt.
#
# If there is a cases.txt, each case has a line in it: the SHA-256 of its input, the checker's points
# that mean full marks (with 0, any do), and the group that a testlib checker is told.

here=$(dirname "$0")
@SETTINGS@

input=$1
answer=$2
feedback=${3%/}
shift 3
group=
partial=false
worth=
for setting; do
    case $setting in
        partial) partial=true ;;
        worth=*) worth=${setting#*=} ;;
    esac
done
output=$feedback/output.tmp
printed=$feedback/printed.tmp
said=$feedback/said.tmp
message=$feedback/judgemessage.txt
trap 'rm -f "$output" "$printed" "$said"' EXIT

# Any status but 42 and 43 tells the judge that the problem is at fault, and not the submission.
fail() {
    echo "the $role $1" | tee -a "$message" >&2
    exit 1
}

# Sets `share` to the first word of $1 over $2.
divide() {
    share=$(printf '%s\n' "$1" | LC_ALL=C awk -v whole="$2" 'NF {
        if ($1 !~ /^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$/) exit
        share = whole == 0 ? 1 : $1 / whole
        if (share > 0 && share <= 1) printf "%.17g", share
        if (share == 0) printf "0"
        exit
    }')
    [ -n "$share" ] || fail "gave no score from 0 to $2"
}

# Prints what follows the words $1 in the message. After another verdict they are only quoted.
after() {
    LC_ALL=C awk -v words="$1" '
        { at = index($0, words) }
        at == 1 { rest = substr($0, 1 + length(words)); exit }
        /wrong answer|wrong output format|unexpected eof/ { quoted = 1 }
        at && !quoted && rest == "" { rest = substr($0, at + length(words)) }
        END { print rest }' "$said"
}

# An uncaught exception exits with 1 or 2, as a rejection does.
has_crashed() {
    LC_ALL=C grep -Eq -e '^(Traceback \(most recent call last|SyntaxError:|IndentationError:)' \
        -e '^(Exception in thread |Error: Main method|Error: Could not find or load)' \
        -e '^(Node\.js v|goroutine |/.*: [Ss]yntax error)' "$said"
}

read_testlib() {
    if [ "$status" = 0 ] && [ ! -s "$said" ]; then
        share=1
        return
    fi
    # testlib's _pc(n) exits with n or 50 + n, whatever else that status means.
    percent=$(after 'partially correct (')
    percent=${percent%%[!0-9]*}
    if [ -n "$percent" ] && { [ "$status" = "$percent" ] || [ "$status" = $((percent + 50)) ]; }; then
        divide "$percent" 100
        return
    fi
    [ "$status" != 0 ] && has_crashed && fail crashed
    case $status in
        0) share=1 ;;
        1 | 2 | 4 | 8) share=0 ;;
        7) divide "$(after 'points ')" "$full" ;;
        *) fail "ended with exit status $status" ;;
    esac
}

read_cms() {
    [ "$status" = 0 ] || fail "ended with exit status $status"
    divide "$(cat "$printed")" 1
}

read_kattis() {
    case $status in
        42) share=1 ;;
        43) share=0 ;;
        *) fail "ended with exit status $status" ;;
    esac
    for file in score.txt score_multiplier.txt; do
        [ -e "$feedback/$file" ] || continue
        [ "$status" = 42 ] || fail "rejected the output, yet gave it a score"
        case $file in
            score.txt) divide "$(cat "$feedback/$file")" "$full" ;;
            *) divide "$(cat "$feedback/$file")" 1 ;;
        esac
        rm "$feedback/$file"
    done
}

# Sets `share`, from 0 to 1, by how the program ended and what it said.
read_result() {
    status=$?
    cat "$said" >>"$message"
    "read_$protocol"
}

run_interactor() {
    role=interactor
    : >"$output"
    # A submission that has stopped listening must not kill the interactor.
    trap '' PIPE
    case $protocol in
        kattis) set -- "$input" "$answer" "$feedback/" ;;
        *) set -- "$input" "$output" "$answer" ;;
    esac
    # A background program gets no standard input, unless it is handed over like this.
    exec 3<&0
    interactor "$@" <&3 3<&- 2>"$said" &
    # While this script holds the output open, the submission cannot see it end. That keeps a
    # rejected one from crashing before the verdict is in, so it is let go only where it must be.
    $passes_on_end && exec >/dev/null
    wait $!
    read_result
}

run_checker() {
    role=checker
    (case $protocol in
        testlib) checker "$input" "$output" "$answer" ${group:+--group "$group"} </dev/null ;;
        cms) checker "$input" "$answer" "$output" </dev/null ;;
        kattis) checker "$input" "$answer" "$feedback/" <"$output" ;;
    esac) >"$printed" 2>"$said"
    read_result
    cat "$printed" >>"$message"
}

role=wrapper
if [ -f "$here/cases.txt" ]; then
    checksum=$(sha256sum <"$input")
    row=$(grep "^${checksum%% *} " "$here/cases.txt") || fail "finds no line for this input in cases.txt"
    row=${row#* }
    full=${row%% *}
    group=${row#* }
fi
if $has_interactor; then
    run_interactor
else
    cat >"$output" || fail "cannot keep the output"
    share=1
fi
if $has_checker && [ "$share" != 0 ]; then
    earlier=$share
    run_checker
    # A checker that accepts does not raise the interactor's partial credit.
    [ "$share" = 1 ] && share=$earlier
fi

case $share in
    0) exit 43 ;;
    1) ;;
    *) $partial || exit 43 ;;
esac
if [ -n "$worth" ]; then
    LC_ALL=C awk "BEGIN { printf \"%.9f\n\", $share * $worth }" >"$feedback/score.txt"
elif [ "$share" != 1 ]; then
    echo "$share" >"$feedback/score_multiplier.txt"
fi
exit 42
