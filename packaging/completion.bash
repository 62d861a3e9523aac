#!/bin/bash
# Completion for cruller. Options and their values come from the command itself.

# The options that start the lines of a help text.
_cruller_listed() {
    sed -nE '/^  -/ { s/^  //; s/  .*//; p; }' | grep -oE '(^| )--?[A-Za-z][-A-Za-z0-9]*'
}

# _cruller_options CRULLER [SUBCOMMAND]
_cruller_options() {
    local help
    help=$("$@" --help)
    echo --help
    _cruller_listed <<<"$help"
    if [[ $help == *"'cruller --help'"* ]]; then
        "$1" --help | sed -n '/^How to compile/,$p' | _cruller_listed
    fi
}

# _cruller_values CRULLER OPTION: prints nothing if the option has no list of values.
_cruller_values() {
    case $2 in
    --target | -mcpu) "$1" targets | cut -d ' ' -f 1 ;;
    --emit | --color | --print-after | --disable-pass | -cl-std)
        "$1" "$2=" 2>&1 | sed -n 's/.*; it takes //p' | tr -d , ;;
    --device) echo simulator opencl ;;
    --simd) echo 8 16 32 ;;
    esac
}

# Where nothing is offered, bash completes a file's name.
_cruller() {
    local cruller=${1/#\~/$HOME} word=$2 option=$3 subcommands choices subcommand=() at
    subcommands=$("$cruller" --help | sed -nE 's/^ +cruller ([a-z]+) .*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$subcommands"; then
        subcommand=("${COMP_WORDS[1]}")
    fi
    # Bash makes three words of --option=value.
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    word=${word#=}
    COMPREPLY=()
    for ((at = 1; at < COMP_CWORD; at++)); do
        if [[ ${COMP_WORDS[at]} == -- ]]; then
            if [[ ${subcommand[*]} == exec && $option == -- ]]; then
                mapfile -t COMPREPLY < <(compgen -c -- "$word")
            fi
            return
        fi
    done
    choices=$(_cruller_values "$cruller" "$option")
    if [[ -z $choices && $word == -* ]]; then
        choices=$(_cruller_options "$cruller" "${subcommand[@]}")
    fi
    mapfile -t COMPREPLY < <(
        if ((COMP_CWORD == 1)); then
            compgen -W "$subcommands" -- "$word" && compgen -f -- "$word"
        fi
        compgen -W "$choices" -- "$word"
    )
}

complete -o default -F _cruller cruller
