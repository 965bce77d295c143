#include "proto/base/mem.h"
#include "proto/platform/self.h"

#include <sys/mman.h>
#include <unistd.h>

/*
 * The struct lies in a page that fork() wipes. Comparing process ids is not enough, because a child
 * in a new PID namespace may have the same id as its parent.
 */
struct copy_watch {
    pid_t owner;
};

struct copy_watch *copy_watch_open(void)
{
    struct copy_watch *watch =
        mmap(NULL, sizeof *watch, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mem_check(watch != MAP_FAILED ? watch : NULL);
    madvise(watch, sizeof *watch, MADV_WIPEONFORK);
    watch->owner = getpid();
    return watch;
}

bool copy_watch_check(struct copy_watch *watch)
{
    const pid_t before = watch->owner;
    watch->owner = getpid();
    return watch->owner != before;
}

void copy_watch_close(struct copy_watch *watch)
{
    munmap(watch, sizeof *watch);
}
