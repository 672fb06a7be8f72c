#!/bin/sh
# Says which packages are missing and, on Debian or Ubuntu, installs them.
#
# usage: deps.sh install|check GROUP...
# The groups are build, test, coverage, page, slurm, bench, profile, count, fuzz and lint.
# "check" only names what is missing.
set -eu

missing=""
pkg_config=${PKG_CONFIG:-pkg-config}

# need PACKAGE COMMAND...: the package is missing unless the command succeeds.
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

has_header() {
    # CC and CPPFLAGS may each hold several words.
    # shellcheck disable=SC2086
    printf '#include <%s>\n' "$1" | ${CC:-cc} ${CPPFLAGS:-} -E -x c -
}

has_libfuzzer() {
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fsanitize=fuzzer,address,undefined -x c -o /dev/null -
}

probe() {
    case $1 in
    build)
        need gcc command -v "${CC:-cc}"
        need libc6-dev has_header stdio.h
        need g++ command -v "${CXX:-c++}"
        need pkg-config command -v "$pkg_config"
        need libuv1-dev "$pkg_config" --exists libuv
        need libjansson-dev "$pkg_config" --exists jansson
        need libtomlplusplus-dev "$pkg_config" --exists tomlplusplus
        need zlib1g-dev "$pkg_config" --exists zlib
        need libcsv-dev has_header csv.h
        ;;
    test)
        need check "$pkg_config" --exists check
        need python3 command -v python3
        ;;
    coverage)
        need gcovr gcovr --version
        ;;
    page)
        need chromium command -v "${CHROMIUM:-chromium}"
        ;;
    slurm)
        # Only root has the daemons on its PATH.
        need slurmctld test -x /usr/sbin/slurmctld
        need slurmd test -x /usr/sbin/slurmd
        need slurm-client command -v sbatch
        need iproute2 command -v ip
        ;;
    bench)
        need libgoogle-perftools-dev "$pkg_config" --exists libprofiler
        ;;
    profile)
        need google-perftools sh -c 'command -v google-pprof || command -v pprof'
        need binutils command -v addr2line
        ;;
    count)
        need valgrind command -v valgrind
        ;;
    fuzz)
        need clang command -v clang
        need libclang-rt-dev has_libfuzzer
        ;;
    lint)
        for tool in clang clang-format clang-tidy shellcheck flake8 mypy; do
            need "$tool" "$tool" --version
        done
        ;;
    *)
        echo "deps.sh: unknown group '$1'" >&2
        exit 2
        ;;
    esac
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

action=$1
shift
for group in "$@"; do
    probe "$group"
done
[ -n "$missing" ] || exit 0

echo "Missing packages, by their Debian names:$missing" >&2
if ! command -v apt-get >/dev/null; then
    echo "Install them with your package manager, and run make again." >&2
    exit 1
elif [ "$action" != install ]; then
    echo "'make deps' installs them." >&2
    exit 1
fi
as_root apt-get update -qq
# shellcheck disable=SC2086 # a list of names
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
