#include "proto/circumstances.h"

#include "proto/base/mem.h"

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
