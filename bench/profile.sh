#!/bin/sh
# Profiles one run for CPU time and another for the heap, since each profiler would skew the other.
#
# usage: profile.sh FOLDER_OF_PROGRAMS FOLDER_FOR_PROFILES RUN_ARGUMENT...
set -eu

programs=$1
folder=$2
shift 2
pprof=$(command -v google-pprof || command -v pprof)
mkdir -p "$folder"
rm -f "$folder"/cpu.* "$folder"/heap.*

# show TITLE NAME PPROF_ARGUMENT...: keeps the whole listing as NAME.txt, and prints its top.
show() {
    title=$1
    listing=$folder/$2.txt
    shift 2
    "$pprof" --text "$@" >"$listing"
    printf '\n%s; all of it is in %s\n' "$title" "$listing"
    head -n 25 "$listing"
    [ -s "$listing" ] || echo "There are none, since the run was too short; give it more jobs."
}

# Both runs need the trace, and a pipe gives it only once.
input=/dev/null
case " $* " in *" - "* | *"=- "*)
    input=$folder/input
    trap 'rm -f "$input"' EXIT
    cat >"$input"
    ;;
esac

CPUPROFILE=$folder/cpu.prof CPUPROFILE_FREQUENCY=1000 \
    "$programs/cpu-profiled" run "$@" <"$input" >"$folder/report.txt"
HEAPPROFILE=$folder/heap "$programs/heap-profiled" run "$@" <"$input" >/dev/null

# The dumps are numbered, and the last covers the whole run.
for dump in "$folder"/heap.*.heap; do
    mv "$dump" "$folder/heap.prof"
done

show "CPU samples, by function" cpu "$programs/cpu-profiled" "$folder/cpu.prof"
show "CPU samples, with what each function calls" cpu.cumulative --cum \
    "$programs/cpu-profiled" "$folder/cpu.prof"
show "Megabytes allocated, with what each function calls" heap --alloc_space --cum \
    "$programs/heap-profiled" "$folder/heap.prof"
