#compdef shaderd shaderd-client
# Completes from the programs' own --help, so that it never falls behind.

local program=$words[1] command
local -a commands flags
commands=(${(f)"$($program --help 2>/dev/null |
    sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  *\(.*\)/\1:\2/p')"})
command=${${(M)words[2,CURRENT-1]:#(${(j:|:)~${commands%%:*}})}[1]}

if [[ $PREFIX == -* ]]; then
    flags=(${(fu)"$({ $program --help && $program $command --help } 2>/dev/null |
        sed -n 's/^  \(-[-a-zA-Z]*\)\( [A-Z:]*\)\{0,1\}  *\(.*\)/\1:\3/p')"})
    _describe option flags
elif (( $#commands )) && [[ -z $command && ${(j: :)words[2,CURRENT-1]} != *glsl* ]]; then
    commands+=('glslc:wrap glslc' 'glslangValidator:wrap glslang' 'slangc:wrap slangc'
        'dxc:wrap dxc' 'spirv-opt:wrap spirv-opt' 'spirv-cross:wrap spirv-cross')
    _describe command commands
else
    _files
fi
