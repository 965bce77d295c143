#include "daemon/toolchain/symbols.h"

/* No client on Windows names a preload. */
bool symbols_may_override(struct slice preload, struct slice code)
{
    (void)preload, (void)code;
    return true;
}
