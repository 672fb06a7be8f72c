#!/bin/sh
# Installs chunksim from a tarball and from a clone, removes the source, and uses what was installed.
#
# usage: check_install.sh TARBALL      from the top of the source tree
set -eu
unset MAKEFLAGS MAKELEVEL

tarball=$(realpath "$1")
source_tree=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

build() {
    make -s -C "$scratch/source" -j"$(nproc)" CFLAGS=-O0 CXXFLAGS=-O0 "$@" >/dev/null
}

exported() {
    nm "$@" --defined-only --extern-only | awk 'NF == 3 { print $3 }'
}

check_staging() {
    build install PREFIX=/usr DESTDIR="$scratch/stage"
    grep -qx prefix=/usr "$scratch/stage/usr/lib/pkgconfig/chunksim.pc"
    build uninstall PREFIX=/usr DESTDIR="$scratch/stage"
    (umask 077 && build install PREFIX='R&D tools' DESTDIR="$scratch/stage")
    test -z "$(find "$scratch/stage" -type f ! -perm -444)"
    grep -qxF "prefix=$(realpath "$scratch/source")/R&D\\ tools" \
        "$(find "$scratch/stage" -name chunksim.pc)"
    build uninstall PREFIX='R&D tools' DESTDIR="$scratch/stage"
    test -z "$(find "$scratch/stage" ! -type d)"
}

check_exports() {
    exported "$prefix/lib/libchunksim.a" >names
    exported -D "$prefix/lib/libchunksim.so" >>names
    test "$(grep -cx chunksim_replay_run names)" -eq 2
    if grep -v '^chunksim_' names; then exit 1; fi
}

# shellcheck disable=SC2046 # pkg-config prints several words
check_embedding() {
    example=$prefix/share/chunksim/embedding/mean_wait.c
    cc -o shared "$example" $(pkg-config --cflags --libs chunksim)
    cc -o static "$example" $(pkg-config --cflags --static --libs chunksim |
        sed 's/-lchunksim/-l:libchunksim.a/')
    for program in shared static; do
        "./$program" "$prefix/share/chunksim/examples/first-fit-and-best-fit.toml" |
            grep -q 'aligned-first-fit  *20.0 s'
    done
}

check_help() {
    # shellcheck disable=SC2016 # for bash to expand
    commands=$(bash -c '. "$1"; COMP_WORDS=(chunksim ""); COMP_CWORD=1
        _chunksim chunksim "" chunksim; echo "${COMPREPLY[@]}"' - \
        "$prefix/share/bash-completion/completions/chunksim")
    echo "$commands" | grep -q 'run test'
    for command in $commands; do
        grep -qx ".B $command" "$prefix/share/man/man1/chunksim.1"
    done
}

# The commands of the guide's first section, but for its first block, which installs.
follow_tutorial() {
    awk '/^## / && sections++ { exit }
        /^```/ { kind = /^```./ && blocks++ ? $0 : ""; next }
        kind == "```sh" || (kind == "```console" && sub(/^[$] /, ""))' \
        "$prefix/share/doc/chunksim/guide.md" >tutorial.sh
    sh -e tutorial.sh >tutorial.log 2>&1 || { cat tutorial.log; exit 1; }
    grep -q '^FAIL' tutorial.log
    test -s tests/found.toml
}

check_source() {
    prefix=$scratch/$1
    build install PREFIX="$prefix"
    check_staging
    rm -rf "$scratch/source"
    (
        mkdir "$scratch/work-$1"
        cd "$scratch/work-$1"
        export PATH="$prefix/bin:$PATH" PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
        chunksim test "$prefix/share/chunksim/examples" >/dev/null
        check_exports
        check_embedding
        check_help
        follow_tutorial
    )
    echo "ok    installed from the $1"
}

mkdir "$scratch/source"
tar -xzf "$tarball" -C "$scratch/source" --strip-components=1
check_source tarball

if [ -e "$source_tree/.git" ]; then
    git clone -q "$source_tree" "$scratch/source"
    check_source clone
else
    echo "skip  this tree is no git checkout, so there is nothing to clone"
fi
