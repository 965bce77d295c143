# shellcheck shell=bash
# Completes shaderd and shaderd-client from their own --help, so that it never falls behind.

_shaderd() {
    local program=$1 word=$2 command='' commands candidate words=''
    commands=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    for candidate in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$candidate"$'\n'* ]]; then
            command=$candidate
        fi
    done
    if [[ $word == -* ]]; then
        words=$({ "$program" --help && "$program" ${command:+"$command"} --help; } 2>/dev/null |
            sed -n 's/^  \(-[-a-zA-Z]*\).*/\1/p' | sort -u)" --help"
    elif [[ -n $commands && -z $command && ${COMP_WORDS[*]:1:COMP_CWORD-1} != *glsl* ]]; then
        words="$commands glslc glslangValidator slangc dxc spirv-opt spirv-cross"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _shaderd shaderd shaderd-client
