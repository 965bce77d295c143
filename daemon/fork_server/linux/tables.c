#include "daemon/fork_server/linux/tables.h"

#include "proto/base/mem.h"
#include "proto/platform/linux/fork_protocol.h"
#include "proto/platform/resources.h"

#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /*
     * A snapshot of the globals (the baseline) is taken once this many bytes have been allocated.
     * The compiler allocates less than 0.2 MB before it starts to build the tables, and 9 MB or
     * more before it stores the first pointer to a table. A pointer to a table is therefore always
     * a global that changed after the snapshot.
     */
    BASELINE_AT_BYTES = 1 << 20,
    MAX_SEGMENTS = 64,
    MAX_POINTERS = 64,
};

/*
 * A writable segment of the compiler's executable or of one of its libraries. `baseline` is a
 * snapshot of its `words`.
 */
struct segment {
    void **words;
    size_t count;
    void **baseline;
};

/*
 * The first message from the child that builds the tables to the server. Each heap chunk that has
 * allocated blocks follows it.
 */
struct graft {
    enum { FAULT_NONE, FAULT_HEAP_FULL, FAULT_NOT_FOUND, FAULT_NOT_TABLES } fault;
    struct {
        void **word;
        void *table;
    } pointers[MAX_POINTERS];
    size_t pointer_count;
    size_t chunk_count;
    bool has_blocks[BUMP_CHUNK_COUNT];
};

struct tables tables;
static struct graft graft;

/* The state of the child that builds the tables. */
static struct {
    int server_fd;
    size_t allocated_bytes;
    /* Each block's size, indexed by its offset in the heap. Both are in units of BUMP_ALIGNMENT. */
    uint8_t *block_sizes;
    struct segment segments[MAX_SEGMENTS];
    size_t segment_count;
} builder;

/*
 * Returns whether `path` is part of the C or C++ runtime. Those libraries hold no tables, and their
 * globals point into the heap for other reasons.
 */
static bool is_runtime_library(const char *path)
{
    static const char *const names[] = {"/libc.so", "/ld-", "/libstdc++.so", "/libc++",
                                        "/libgcc_s"};
    const char *name = strrchr(path, '/');
    for (size_t i = 0; name != NULL && i < COUNT_OF(names); i++) {
        if (strncmp(name, names[i], strlen(names[i])) == 0)
            return true;
    }
    return false;
}

static int take_baseline(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (size_t i = 0; i < object->dlpi_phnum && !is_runtime_library(object->dlpi_name); i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        const uintptr_t start = (object->dlpi_addr + header->p_vaddr) & -sizeof(void *);
        const bool is_ours = (uintptr_t)&builder - start < header->p_memsz;
        if (header->p_type != PT_LOAD || (header->p_flags & PF_W) == 0 || is_ours ||
            builder.segment_count == MAX_SEGMENTS)
            continue;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
        struct segment segment = {(void **)start, header->p_memsz / sizeof(void *), NULL};
        segment.baseline = calloc(segment.count + 1, sizeof(void *));
        if (segment.baseline == NULL)
            _exit(EXIT_FAILURE);
        memcpy(segment.baseline, segment.words, segment.count * sizeof(void *));
        builder.segments[builder.segment_count++] = segment;
    }
    return 0;
}

static uint8_t *size_of_block(const struct bump_heap *heap, const void *block)
{
    return &builder.block_sizes[bump_heap_offset(heap, block) / BUMP_ALIGNMENT];
}

void tables_note_block(const struct bump_heap *heap, const void *block, size_t size)
{
    if (block == NULL)
        graft.fault = FAULT_HEAP_FULL;
    else
        *size_of_block(heap, block) = (uint8_t)MIN_OF(size / BUMP_ALIGNMENT + 1, UINT8_MAX);
    builder.allocated_bytes += size;
    if (builder.allocated_bytes >= BASELINE_AT_BYTES && builder.segment_count == 0)
        dl_iterate_phdr(take_baseline, NULL);
}

/*
 * Records the segment's globals that have changed from null to a symbol table. glslang has one
 * table for each stage, all of one C++ class, so the tables are recognized by their equal size. Any
 * other new pointer into the heap is a fault.
 */
static void find_pointers(const struct bump_heap *heap, const struct segment *segment)
{
    for (size_t i = 0; i < segment->count; i++) {
        void *table = segment->words[i];
        if (table == segment->baseline[i] || !bump_heap_holds(heap, table))
            continue;
        const void *first = graft.pointer_count > 0 ? graft.pointers[0].table : table;
        if (segment->baseline[i] != NULL || graft.pointer_count == MAX_POINTERS ||
            *size_of_block(heap, table) != *size_of_block(heap, first)) {
            graft.fault = FAULT_NOT_TABLES;
            return;
        }
        graft.pointers[graft.pointer_count].word = &segment->words[i];
        graft.pointers[graft.pointer_count++].table = table;
    }
}

void tables_send(const struct bump_heap *heap)
{
    for (size_t i = 0; i < builder.segment_count; i++)
        find_pointers(heap, &builder.segments[i]);
    if (graft.pointer_count == 0)
        graft.fault = FAULT_NOT_FOUND;
    graft.chunk_count = heap->touched_chunks;
    for (size_t i = 0; i < graft.chunk_count; i++)
        graft.has_blocks[i] = heap->block_counts[i] > 0;

    send(builder.server_fd, &graft, sizeof graft, 0);
    for (size_t i = 0; i < graft.chunk_count; i++) {
        if (graft.has_blocks[i])
            send(builder.server_fd, heap->start + i * BUMP_CHUNK_SIZE, BUMP_CHUNK_SIZE, 0);
    }
    _exit(EXIT_SUCCESS);
}

static _Noreturn void build(struct bump_heap *heap, struct main_call call, int server_fd)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    builder.server_fd = server_fd;
    builder.block_sizes = (uint8_t *)resources_reserve(BUMP_HEAP_SIZE / BUMP_ALIGNMENT);
    heap->takes_large_blocks = true;
    tables.are_being_built = true;
    if (builder.block_sizes != NULL)
        call.function(call.argc, call.argv, environ);
    _exit(EXIT_FAILURE);
}

static bool receive_all(int fd, void *bytes, size_t size)
{
    return recv(fd, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static const char *receive(struct bump_heap *heap, int builder_fd)
{
    static const char *const faults[] = {
        [FAULT_HEAP_FULL] = "its built-in symbol tables are too large",
        [FAULT_NOT_FOUND] = "it has an allocator of its own",
        [FAULT_NOT_TABLES] = "its built-in symbol tables cannot be told from its other data",
    };
    static const char unfinished[] = "it did not build its built-in symbol tables";
    if (!receive_all(builder_fd, &graft, sizeof graft))
        return unfinished;
    if (graft.fault != FAULT_NONE)
        return faults[graft.fault];
    for (size_t i = 0; i < graft.chunk_count; i++) {
        if (graft.has_blocks[i] &&
            !receive_all(builder_fd, heap->start + i * BUMP_CHUNK_SIZE, BUMP_CHUNK_SIZE))
            return unfinished;
    }
    for (size_t i = 0; i < graft.pointer_count; i++) {
        if (*graft.pointers[i].word != NULL)
            return faults[FAULT_NOT_TABLES];
        *graft.pointers[i].word = graft.pointers[i].table;
    }
    bump_heap_skip(heap, graft.chunk_count);
    tables.grafted_size = graft.chunk_count * BUMP_CHUNK_SIZE;
    return NULL;
}

const char *tables_graft(struct bump_heap *heap, struct main_call call)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        _exit(FORK_EXIT_TRY_LATER);
    const pid_t child = fork();
    if (child == 0)
        build(heap, call, ends[1]);
    close(ends[1]);
    const char *problem = receive(heap, ends[0]);
    close(ends[0]);

    /*
     * If the child could not start or was killed, the compiler is not at fault, so try again later.
     */
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 ||
        (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        _exit(FORK_EXIT_TRY_LATER);
    return problem;
}

void tables_forget(void)
{
    for (; graft.pointer_count > 0; graft.pointer_count--)
        *graft.pointers[graft.pointer_count - 1].word = NULL;
}
