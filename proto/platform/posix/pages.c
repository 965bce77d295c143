#include "proto/platform/file.h"
#include "proto/platform/resources.h"

#include <sys/mman.h>

/* POSIX has no call that maps pages in ahead of their use. */
void file_prefault(char *data, size_t size)
{
    (void)data, (void)size;
}

char *resources_reserve(size_t size)
{
    char *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return mapped != MAP_FAILED ? mapped : NULL;
}
