#include "proto/posix/own_root.h"

/*
 * POSIX cannot show that two processes see the same files. A zero-filled root counts as different
 * from every root, so the daemon asks each client for the stamps of the toolchain's files.
 */
struct root own_root(void)
{
    return (struct root){0};
}
