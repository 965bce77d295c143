/* The entry point of shaderd-slangc. */
#include "client/compilers/slang/slang.h"
#include "client/compilers/wrapper.h"

int main(int argc, char **argv)
{
    return wrapper_main(&slang_compiler, argc, argv);
}
