#include "proto/base/mem.h"
#include "proto/platform/process_end.h"

#include <signal.h>
#include <string.h>

const char *process_describe_crash(struct arena *arena, uint32_t crash)
{
#define NAMED(name) [SIG##name] = #name
    static const char *const names[] = {
        NAMED(HUP),  NAMED(INT),  NAMED(QUIT), NAMED(ILL),    NAMED(TRAP), NAMED(ABRT), NAMED(BUS),
        NAMED(FPE),  NAMED(KILL), NAMED(USR1), NAMED(SEGV),   NAMED(USR2), NAMED(PIPE), NAMED(ALRM),
        NAMED(TERM), NAMED(XCPU), NAMED(XFSZ), NAMED(VTALRM), NAMED(PROF), NAMED(SYS),
#ifdef SIGPOLL
        NAMED(POLL),
#endif
#ifdef SIGPWR
        NAMED(PWR),
#endif
    };
    if (crash >= COUNT_OF(names) || names[crash] == NULL)
        return arena_printf(arena, "signal %u", crash);
    return arena_printf(arena, "signal %u (SIG%s, %s)", crash, names[crash], strsignal((int)crash));
}
