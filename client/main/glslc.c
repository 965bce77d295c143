/*
 * The entry point of shaderd-glslc. The program links as little as it can, because a hit should
 * cost no more than copying a file.
 */
#include "client/compilers/glslc/glslc.h"
#include "client/compilers/wrapper.h"

int main(int argc, char **argv)
{
    return wrapper_main(&glslc_compiler, argc, argv);
}
