#include "proto/process_context.h"

#include "proto/base/mem.h"

void process_context_encode(struct buf *out, const struct process_context *process_context)
{
    wire_put_number(out, process_context->root.mount);
    wire_put_number(out, process_context->root.inode);
    wire_put_number(out, process_context->root.is_chroot);
    for (size_t i = 0; i < ALLOWANCE_COUNT; i++)
        wire_put_number(out, process_context->allowances[i]);
    wire_put_number(out, process_context->stack_size);
    wire_put_text(out, process_context->preload);
    wire_put_number(out, process_context->is_audited);
}

struct process_context process_context_decode(struct wire_reader *reader)
{
    struct process_context process_context;
    process_context.root.mount = wire_get_number(reader, UINT64_MAX);
    process_context.root.inode = wire_get_number(reader, UINT64_MAX);
    process_context.root.is_chroot = wire_get_flag(reader);
    for (size_t i = 0; i < ALLOWANCE_COUNT; i++)
        process_context.allowances[i] = wire_get_number(reader, UINT64_MAX);
    process_context.stack_size = wire_get_number(reader, UINT64_MAX);
    process_context.preload = wire_get_optional_text(reader);
    process_context.is_audited = wire_get_flag(reader);
    return process_context;
}

bool process_context_shares_root(const struct process_context *a, const struct process_context *b)
{
    return a->root.mount != 0 && a->root.mount == b->root.mount && a->root.inode == b->root.inode;
}

/* Returns whether `a` exceeds `b` in at least one allowance, from the first through `last`. */
static bool has_more(const struct process_context *a, const struct process_context *b,
                     enum allowance last)
{
    for (size_t i = 0; i <= last; i++) {
        if (a->allowances[i] > b->allowances[i])
            return true;
    }
    return false;
}

bool process_context_is_less_restricted(const struct process_context *a,
                                        const struct process_context *b)
{
    /*
     * A sandbox's mount is newer than the mount from which the sandbox was made, and may hide or
     * replace any file. The older mount, which has the lower id, is therefore the less restricted.
     */
    if (a->root.mount != b->root.mount)
        return a->root.mount < b->root.mount;
    if (a->root.is_chroot != b->root.is_chroot)
        return b->root.is_chroot;
    if (has_more(b, a, ALLOWANCE_PRIORITY) || (a->preload != NULL && b->preload == NULL))
        return false;
    return has_more(a, b, ALLOWANCE_PRIORITY) || (a->preload == NULL && b->preload != NULL);
}

bool process_context_allows_more(const struct process_context *client,
                                 const struct process_context *daemon)
{
    return client->stack_size > MAX_OF(daemon->stack_size, daemon->allowances[ALLOWANCE_STACK]) ||
           has_more(client, daemon, ALLOWANCE_CPU_TIME);
}
