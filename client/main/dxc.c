/* The entry point of shaderd-dxc. */
#include "client/compilers/dxc/dxc.h"
#include "client/compilers/wrapper.h"

int main(int argc, char **argv)
{
    return wrapper_main(&dxc_compiler, argc, argv);
}
