#include "proto/circumstances.h"

#include "proto/base/mem.h"
#include "proto/limits.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* Since Linux 6.8: ids that rise with each new mount. Older kernels give the reusable id. */
#ifndef STATX_MNT_ID_UNIQUE
#define STATX_MNT_ID_UNIQUE 0x4000U
#endif

enum { AMPLE_DESCRIPTORS = 4096, AMPLE_PROCESSES = 16384 };

static struct root own_root(void)
{
    struct statx status = {0};
    statx(AT_FDCWD, "/", AT_STATX_DONT_SYNC, STATX_INO | STATX_MNT_ID_UNIQUE, &status);
    return (struct root){status.stx_mnt_id, status.stx_ino,
                         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) == 0};
}

static uint64_t own_priority(void)
{
    if (sched_getscheduler(0) == SCHED_IDLE)
        return 0;
    const int nice_value = getpriority(PRIO_PROCESS, 0);
    return (uint64_t)(PRIO_MAX - MAX_OF(nice_value, 0));
}

static const char *variable_if_set(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

struct circumstances circumstances_of_self(void)
{
    static const struct {
        unsigned resource;
        rlim_t ample;
    } limits[] = {
        [ALLOWANCE_STACK] = {RLIMIT_STACK, LIMIT_WORKER_STACK_SIZE},
        [ALLOWANCE_ADDRESS_SPACE] = {RLIMIT_AS, RLIM_INFINITY},
        [ALLOWANCE_DATA] = {RLIMIT_DATA, RLIM_INFINITY},
        [ALLOWANCE_CPU_TIME] = {RLIMIT_CPU, RLIM_INFINITY},
        [ALLOWANCE_FILE_SIZE] = {RLIMIT_FSIZE, RLIM_INFINITY},
        [ALLOWANCE_DESCRIPTORS] = {RLIMIT_NOFILE, AMPLE_DESCRIPTORS},
        [ALLOWANCE_PROCESSES] = {RLIMIT_NPROC, AMPLE_PROCESSES},
    };
    struct circumstances own = {
        .root = own_root(),
        .allowances[ALLOWANCE_PRIORITY] = own_priority(),
        .preload = variable_if_set("LD_PRELOAD"),
        .is_audited = variable_if_set("LD_AUDIT") != NULL,
    };
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct rlimit limit = {0};
        getrlimit(limits[i].resource, &limit);
        own.allowances[i] = MIN_OF(limit.rlim_max, limits[i].ample);
        if (i == ALLOWANCE_STACK)
            own.stack_size = limit.rlim_cur;
    }
    return own;
}

void circumstances_encode(struct buf *out, const struct circumstances *circumstances)
{
    wire_put_number(out, circumstances->root.mount);
    wire_put_number(out, circumstances->root.inode);
    wire_put_number(out, circumstances->root.is_chroot);
    for (size_t i = 0; i < ALLOWANCE_COUNT; i++)
        wire_put_number(out, circumstances->allowances[i]);
    wire_put_number(out, circumstances->stack_size);
    wire_put_text(out, circumstances->preload);
    wire_put_number(out, circumstances->is_audited);
}

struct circumstances circumstances_decode(struct wire_reader *reader)
{
    struct circumstances circumstances;
    circumstances.root.mount = wire_get_number(reader, UINT64_MAX);
    circumstances.root.inode = wire_get_number(reader, UINT64_MAX);
    circumstances.root.is_chroot = wire_get_flag(reader);
    for (size_t i = 0; i < ALLOWANCE_COUNT; i++)
        circumstances.allowances[i] = wire_get_number(reader, UINT64_MAX);
    circumstances.stack_size = wire_get_number(reader, UINT64_MAX);
    circumstances.preload = wire_get_optional_text(reader);
    circumstances.is_audited = wire_get_flag(reader);
    return circumstances;
}

bool circumstances_share_root(const struct circumstances *a, const struct circumstances *b)
{
    return a->root.mount != 0 && a->root.mount == b->root.mount && a->root.inode == b->root.inode;
}

/* Whether `a` has more of any allowance up to `last`. */
static bool has_more(const struct circumstances *a, const struct circumstances *b,
                     enum allowance last)
{
    for (size_t i = 0; i <= last; i++) {
        if (a->allowances[i] > b->allowances[i])
            return true;
    }
    return false;
}

bool circumstances_are_freer(const struct circumstances *a, const struct circumstances *b)
{
    /* A sandbox is made from within an older root, and may hide or replace any of its files. */
    if (a->root.mount != b->root.mount)
        return a->root.mount < b->root.mount;
    if (a->root.is_chroot != b->root.is_chroot)
        return b->root.is_chroot;
    if (has_more(b, a, ALLOWANCE_PRIORITY) || (a->preload != NULL && b->preload == NULL))
        return false;
    return has_more(a, b, ALLOWANCE_PRIORITY) || (a->preload == NULL && b->preload != NULL);
}

bool circumstances_allow_more(const struct circumstances *client,
                              const struct circumstances *daemon)
{
    return client->stack_size > MAX_OF(daemon->stack_size, daemon->allowances[ALLOWANCE_STACK]) ||
           has_more(client, daemon, ALLOWANCE_CPU_TIME);
}
