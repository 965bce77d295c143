#include "daemon/toolchain/symbols.h"

/* Without a reader for the system's symbol tables, every preload counts as overriding. */
bool symbols_may_override(struct slice preload, struct slice code)
{
    (void)preload, (void)code;
    return true;
}
