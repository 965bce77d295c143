#include "daemon/inheritance.h"

#include "proto/base/mem.h"
#include "proto/platform/self.h"
#include "proto/platform/windows/win32.h"

#include <string.h>

/*
 * Only the CPU affinity needs a reset. The client has started the daemon at normal priority, and
 * outside the client's job object if the system allows that.
 */
void inheritance_shed_limits(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed != present)
        SetProcessAffinityMask(GetCurrentProcess(), present);
}

/*
 * Windows' own libraries need many variables, so only the variables that are specific to a client
 * are removed.
 */
void inheritance_shed_environment(char **argv)
{
    static const char *const prefixes[] = {"SHADERD_",   "AWS_",      "SSL_",     "CURL_",
                                           "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "HTTPS_PROXY"};
    (void)argv;
    struct arena arena = {0};
    const struct strings entries = self_environment(&arena);
    for (size_t i = 0; i < entries.count; i++) {
        const struct slice name = {entries.items[i], strcspn(entries.items[i], "=")};
        for (size_t j = 0; j < COUNT_OF(prefixes); j++) {
            if (text_starts_any_case(name.data, prefixes[j]))
                SetEnvironmentVariableW(win32_wide(&arena, arena_copy(&arena, name).data), NULL);
        }
    }
    arena_close(&arena);
}

void inheritance_withhold_preloads(void)
{
}
