# shellcheck shell=bash
# Completes weft's commands and options from its own help, and files otherwise.

_weft_options() {
    "$1" "$2" --help 2> /dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*=\{0,1\}\).*/\2/p'
}

# Whether the word at this position is an option's value. Bash makes "=" a word of its own.
_weft_is_value() {
    local before=${COMP_WORDS[$1 - 1]}
    [[ ${COMP_WORDS[$1]} == = || $before == = ]] && return
    [[ $before == -?* && $before != -- ]] &&
        "${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2> /dev/null |
        grep -E '^  (-., )?--[a-z-]+=' | grep -qF -e "  $before, " -e " $before="
}

_weft() {
    local weft=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
    local words='' at
    COMPREPLY=()

    # After `weft run`, the first operand starts a command line of its own.
    for ((at = 2; at <= COMP_CWORD; at++)); do
        [[ $command == run ]] || break
        if [[ ${COMP_WORDS[at - 1]} == -- || ${COMP_WORDS[at]} != -* ]] && ! _weft_is_value $at; then
            if declare -F _command_offset > /dev/null; then
                _command_offset $at
            elif ((at == COMP_CWORD)); then
                mapfile -t COMPREPLY < <(compgen -c -- "$word")
            fi
            return
        fi
    done

    if ((COMP_CWORD == 1)); then
        words="--help --version $("$weft" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
    elif [[ $word == -* ]]; then
        words=$(_weft_options "$weft" "$command")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    if [[ ${COMPREPLY[*]} == *= ]]; then
        compopt -o nospace 2> /dev/null
    fi
    return 0
}

complete -o default -F _weft weft
