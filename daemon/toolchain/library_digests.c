#include "daemon/toolchain/library_digests.h"

#include "proto/base/mem.h"
#include "proto/platform/file.h"

#include <uv.h>

enum { MAX_EXTRA_THREADS = 3 };

struct work {
    const struct strings *paths;
    const char *mark;
    struct library_digest *digests;
    uv_mutex_t lock;
    size_t next;
};

struct mark_search {
    struct slice mark;
    /* The end of the previous part of the file, since the mark may span two parts. */
    struct buf seam;
    bool is_found;
};

static void search_part(void *context, struct slice part)
{
    struct mark_search *search = context;
    if (search->is_found)
        return;
    const size_t edge = MIN_OF(part.size, search->mark.size);
    buf_append(&search->seam, (struct slice){part.data, edge});
    search->is_found = slice_contains(buf_slice(&search->seam), search->mark) ||
                       slice_contains(part, search->mark);
    if (part.size > edge) {
        search->seam.size = 0;
        buf_append(&search->seam, slice_after(part, part.size - edge));
    }
}

static struct library_digest take_digest(const char *path, const char *mark)
{
    struct library_digest digest = {0};
    struct mark_search search = {.mark = slice_of(mark != NULL ? mark : "")};
    digest.was_read =
        stamp_kind(stamp_of_path(path)) == FILE_REGULAR &&
        sha256_of_file(path, &digest.sha256, mark != NULL ? search_part : NULL, &search) == 0;
    digest.holds_mark = search.is_found;
    buf_close(&search.seam);
    return digest;
}

static void take_remaining(void *context)
{
    struct work *work = context;
    for (;;) {
        uv_mutex_lock(&work->lock);
        const size_t index = work->next++;
        uv_mutex_unlock(&work->lock);
        if (index >= work->paths->count)
            return;
        work->digests[index] = take_digest(work->paths->items[index], work->mark);
    }
}

const struct library_digest *library_digests_take(struct arena *arena, const struct strings *paths,
                                                  const char *mark)
{
    struct work work = {.paths = paths,
                        .mark = mark,
                        .digests = ARENA_NEW(arena, struct library_digest, paths->count)};
    mem_check(uv_mutex_init(&work.lock) == 0 ? &work : NULL);
    uv_thread_t threads[MAX_EXTRA_THREADS];
    size_t thread_count = 0;
    /*
     * The calling thread also hashes files, so it does no harm if no other thread can be started.
     */
    while (thread_count < MAX_EXTRA_THREADS && thread_count + 1 < paths->count &&
           uv_thread_create(&threads[thread_count], take_remaining, &work) == 0)
        thread_count++;
    take_remaining(&work);
    while (thread_count > 0)
        uv_thread_join(&threads[--thread_count]);
    uv_mutex_destroy(&work.lock);
    return work.digests;
}
