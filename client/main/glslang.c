/* The entry point of shaderd-glslang. */
#include "client/compilers/glslang/glslang.h"
#include "client/compilers/wrapper.h"

int main(int argc, char **argv)
{
    return wrapper_main(&glslang_compiler, argc, argv);
}
