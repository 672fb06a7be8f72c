#!/bin/sh
# Fails if a file includes a header from a folder that its own may not use.
#
# usage: check_layers.sh FILE...      from the top of the source tree
set -eu

awk '
BEGIN {
    # Each folder may include itself, and these.
    uses["base"]    = ""
    uses["model"]   = "base"
    uses["include"] = ""
    uses["json"]    = "base model"
    uses["core"]    = "base model include"
    uses["queue"]   = "base model include core"
    uses["alloc"]   = "base model include json core"
    uses["input"]   = "base model include json core queue alloc"
    uses["metrics"] = "base model include json core"
    uses["report"]  = "base model include json core input metrics"
    uses["study"]   = "base model include json core queue alloc input metrics report"
    uses["tools"]   = "include"
}

function layer(path,    part) {
    split(path, part, "/")
    if (part[1] == "chunksim")
        return "include"
    return (part[1] == "sim" || part[2] == "base") ? part[2] : part[1]
}

/^# *include *("|<(model|sim|tools|chunksim)\/)/ {
    split($0, word, /["<>]/)
    own = layer(FILENAME)
    if (index(" " own " " uses[own] " ", " " layer(word[2]) " ") == 0) {
        printf "%s:%d: %s may not include %s; see docs/architecture.md\n", FILENAME, FNR, own, word[2]
        failed = 1
    }
}

END { exit failed }
' "$@"
