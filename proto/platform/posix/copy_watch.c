#include "proto/base/mem.h"
#include "proto/platform/self.h"

#include <stdlib.h>

struct copy_watch {
    uint32_t owner;
};

struct copy_watch *copy_watch_open(void)
{
    struct copy_watch *watch = MEM_NEW(struct copy_watch);
    watch->owner = self_id();
    return watch;
}

bool copy_watch_check(struct copy_watch *watch)
{
    const bool is_copy = watch->owner != self_id();
    watch->owner = self_id();
    return is_copy;
}

void copy_watch_close(struct copy_watch *watch)
{
    free(watch);
}
