/* Tells Linux how memory will be used. */
#include "proto/platform/file.h"
#include "proto/platform/resources.h"

#include <sys/mman.h>

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    PREFAULT_SIZE = 4 * PAGE,
    HUGE_PREFAULT_SIZE = 2 * HUGE_PAGE,
};

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* since Linux 5.14 */
#endif

/* One call to madvise() is cheaper than a fault for each page. */
void file_prefault(char *data, size_t size)
{
    const size_t skipped = PAGE - (uintptr_t)data % PAGE;
    if (size >= HUGE_PREFAULT_SIZE)
        madvise(data + skipped, size - skipped, MADV_HUGEPAGE);
    if (size >= PREFAULT_SIZE)
        madvise(data + skipped, size - skipped, MADV_POPULATE_WRITE);
}

char *resources_reserve(size_t size)
{
    char *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    char *start = mapped + -(uintptr_t)mapped % HUGE_PAGE;
    madvise(start, size, MADV_HUGEPAGE);
    return start;
}
