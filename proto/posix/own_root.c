#include "proto/posix/own_root.h"

/*
 * POSIX cannot show that two processes see the same files. An unknown root equals no other, so the
 * daemon asks each client what it finds at the toolchain's paths.
 */
struct root own_root(void)
{
    return (struct root){0};
}
