#include "proto/platform/windows/crash.h"

#include "proto/base/mem.h"

#include <inttypes.h>

static const struct {
    uint32_t code;
    const char *name;
} exceptions[] = {
    {0x20474343, "an uncaught C++ exception"},
    {0x40000015, "FATAL_APP_EXIT"},
    {0x80000003, "BREAKPOINT"},
    {0xC0000005, "ACCESS_VIOLATION"},
    {0xC0000006, "IN_PAGE_ERROR"},
    {0xC0000017, "NO_MEMORY"},
    {0xC000001D, "ILLEGAL_INSTRUCTION"},
    {0xC000007B, "INVALID_IMAGE_FORMAT"},
    {0xC0000094, "INTEGER_DIVIDE_BY_ZERO"},
    {0xC0000095, "INTEGER_OVERFLOW"},
    {0xC00000FD, "STACK_OVERFLOW"},
    {0xC0000135, "DLL_NOT_FOUND"},
    {0xC0000139, "ENTRYPOINT_NOT_FOUND"},
    {0xC000013A, "CONTROL_C_EXIT"},
    {0xC0000142, "DLL_INIT_FAILED"},
    {0xC0000374, "HEAP_CORRUPTION"},
    {0xC0000409, "STACK_BUFFER_OVERRUN"},
    {0xE06D7363, "an uncaught C++ exception"},
};

static const char *name_of(uint32_t code)
{
    for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
        if (exceptions[i].code == code)
            return exceptions[i].name;
    }
    return NULL;
}

struct process_end crash_judge(uint32_t code)
{
    /*
     * An exception's code is in the table or starts with 0xC. Other high codes, such as that of
     * exit(-1), are ordinary exit statuses.
     */
    if (name_of(code) != NULL || code >> 28 == 0xC)
        return (struct process_end){.crash = code};
    return (struct process_end){.status = code <= INT32_MAX ? (int)code : UINT8_MAX};
}

const char *process_describe_crash(struct arena *arena, uint32_t crash)
{
    const char *name = name_of(crash);
    return name != NULL ? arena_printf(arena, "exception 0x%08" PRIX32 " (%s)", crash, name)
                        : arena_printf(arena, "exception 0x%08" PRIX32, crash);
}
