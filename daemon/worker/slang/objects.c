#include "daemon/worker/slang/objects.h"

#include "proto/base/mem.h"

uint32_t slang_object_keep(void *self)
{
    (void)self;
    return 1;
}

slang_status slang_object_query(void *self, const struct slang_interface_id *ids, size_t count,
                                const struct slang_interface_id *wanted, void **object)
{
    static const struct slang_interface_id any_object = {0, {0, 0}, {0xC0, 0, 0, 0, 0, 0, 0, 0x46}};
    bool has_interface = slice_equal(SLICE_OVER(*wanted), SLICE_OVER(any_object));
    for (size_t i = 0; i < count; i++)
        has_interface |= slice_equal(SLICE_OVER(*wanted), SLICE_OVER(ids[i]));
    *object = has_interface ? self : NULL;
    return has_interface ? SLANG_OK : SLANG_NO_INTERFACE;
}

struct borrowed_blob {
    struct slang_blob blob;
    struct slice bytes;
};

static slang_status query_blob(void *self, const struct slang_interface_id *wanted, void **object)
{
    static const struct slang_interface_id id = {
        0x8BA5FB08, {0x5195, 0x40E2}, {0xAC, 0x58, 0x0D, 0x98, 0x9C, 0x3A, 0x01, 0x02}};
    return slang_object_query(self, &id, 1, wanted, object);
}

static const void *blob_data(struct slang_blob *self)
{
    return CONTAINER_OF(self, struct borrowed_blob, blob)->bytes.data;
}

static size_t blob_size(struct slang_blob *self)
{
    return CONTAINER_OF(self, struct borrowed_blob, blob)->bytes.size;
}

struct slang_blob *slang_blob_over(struct arena *arena, struct slice bytes)
{
    static const struct slang_blob_methods methods = {
        {query_blob, slang_object_keep, slang_object_keep}, blob_data, blob_size};
    struct borrowed_blob *borrowed = ARENA_NEW(arena, struct borrowed_blob, 1);
    *borrowed = (struct borrowed_blob){{&methods}, bytes};
    return &borrowed->blob;
}

static slang_status query_writer(void *self, const struct slang_interface_id *wanted, void **object)
{
    static const struct slang_interface_id id = {
        0xEC457F0E, {0x9ADD, 0x4E6B}, {0x85, 0x1C, 0xD7, 0xFA, 0x71, 0x6D, 0x15, 0xFD}};
    return slang_object_query(self, &id, 1, wanted, object);
}

static struct buf *captured_bytes(struct slang_writer *self)
{
    return &CONTAINER_OF(self, struct slang_capture, writer)->bytes;
}

static char *begin_append(struct slang_writer *self, size_t room)
{
    return buf_reserve(captured_bytes(self), room + 1);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Slang fixes the type of this method. */
static slang_status end_append(struct slang_writer *self, char *data, size_t size)
{
    (void)data;
    captured_bytes(self)->size += size;
    return SLANG_OK;
}

static slang_status write_bytes(struct slang_writer *self, const char *data, size_t size)
{
    buf_append(captured_bytes(self), (struct slice){data, size});
    return SLANG_OK;
}

static void flush(struct slang_writer *self)
{
    (void)self;
}

static bool is_console(struct slang_writer *self)
{
    (void)self;
    return false;
}

static slang_status set_mode(struct slang_writer *self, unsigned mode)
{
    (void)self;
    (void)mode;
    return SLANG_OK;
}

void slang_capture_init(struct slang_capture *capture)
{
    static const struct slang_writer_methods methods = {
        .object = {query_writer, slang_object_keep, slang_object_keep},
        .begin_append = begin_append,
        .end_append = end_append,
        .write = write_bytes,
        .flush = flush,
        .is_console = is_console,
        .set_mode = set_mode,
    };
    *capture = (struct slang_capture){.writer = {&methods}};
}
