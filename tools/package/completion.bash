# Bash completion for chunksim. The words come from the program's own help, so they cannot go stale.

_chunksim_words() {
    local program=$1 command=$2 previous=$3 current=$4
    case $previous in
    --allocator | --against | --allocators)
        "$program" --help | sed -n '/^allocators:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
        ;;
    --chunk-sizes) echo 1,2,4 1,2,4,8 1,2,4,8,16 ;;
    --queue) echo fifo greedy easy backfill ;;
    *)
        if [ "$COMP_CWORD" -eq 1 ]; then
            "$program" --help | sed -n '/^commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
        elif [[ $current == -* ]]; then
            "$program" "$command" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\) .*/\1/p'
        fi
        ;;
    esac
}

_chunksim() {
    local words
    words=$(_chunksim_words "$1" "${COMP_WORDS[1]}" "$3" "$2")
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}

complete -o default -F _chunksim chunksim
