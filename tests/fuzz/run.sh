#!/bin/sh
# Fuzzes targets one after another, and prints a line for each. `make fuzz` runs it.
#
# usage: run.sh FOLDER SECONDS TARGET...
# FOLDER holds the program, and gets the logs, the grown corpora and the findings.
set -eu

folder=$1
seconds=$2
shift 2
status=0
# A crash leaves its scratch folder behind, so all of them go in one that is removed here.
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

for target in "$@"; do
    seeds=tests/fuzz/corpus/$target
    [ -d "$seeds" ] || { echo "There is no target '$target'; see tests/fuzz/corpus." >&2; exit 2; }
    words=$target
    more=""
    case $target in
    scenario | replay)
        words=scenario
        more="scenarios/core scenarios/life scenarios/shared"
        ;;
    esac
    log=$folder/$target.log
    mkdir -p "$folder/corpus/$target" "$folder/findings"
    # shellcheck disable=SC2086 # a list of folders
    if "$folder/fuzzer" --target="$target" -max_total_time="$seconds" -max_len=4096 \
        -len_control=100 -entropic_scale_per_exec_time=1 -timeout=60 \
        -dict="tests/fuzz/words/$words.dict" \
        -artifact_prefix="$folder/findings/$target-" \
        "$folder/corpus/$target" "$seeds" $more >"$log" 2>&1; then
        echo "$target: $(tail -n 1 "$log")"
    else
        echo "$target: FAILED; see $log, and $folder/findings for the input"
        status=1
    fi
done
exit $status
