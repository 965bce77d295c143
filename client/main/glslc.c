/* shaderd-glslc. It links as little as it can: a hit should cost no more than a copy. */
#include "client/compilers/wrapper.h"

int main(int argc, char **argv)
{
    return wrapper_main(DIALECT_GLSLC, argc, argv);
}
