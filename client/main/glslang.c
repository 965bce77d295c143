/* shaderd-glslang. */
#include "client/compilers/wrapper.h"

int main(int argc, char **argv)
{
    return wrapper_main(DIALECT_GLSLANG, argc, argv);
}
