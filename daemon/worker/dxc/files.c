#include "daemon/worker/dxc/files.h"

#include "daemon/worker/dxc/wide.h"

struct borrowed_blob {
    struct dxc_blob blob;
    struct slice bytes;
};

struct request_includer {
    struct dxc_includer includer;
    struct request_files *files;
};

/* Refuses every interface. DXC queries a blob only for the interfaces that give its encoding. */
static dxc_status DXC_CALL refuse_query(void *self, const struct dxc_id *id, void **object)
{
    (void)self;
    (void)id;
    *object = NULL;
    return DXC_NO_INTERFACE;
}

static uint32_t DXC_CALL keep_one_reference(void *self)
{
    (void)self;
    return 1;
}

static const void *DXC_CALL blob_data(struct dxc_blob *self)
{
    return ((struct borrowed_blob *)self)->bytes.data;
}

static size_t DXC_CALL blob_size(struct dxc_blob *self)
{
    return ((struct borrowed_blob *)self)->bytes.size;
}

struct dxc_blob *dxc_files_blob(struct arena *arena, struct slice bytes)
{
    static const struct dxc_blob_methods methods = {
        {refuse_query, keep_one_reference, keep_one_reference}, blob_data, blob_size};
    struct borrowed_blob *borrowed = ARENA_NEW(arena, struct borrowed_blob, 1);
    *borrowed = (struct borrowed_blob){{&methods}, bytes};
    return &borrowed->blob;
}

static dxc_status DXC_CALL load(struct dxc_includer *self, const wchar_t *path,
                                struct dxc_blob **file)
{
    struct request_files *files = ((struct request_includer *)self)->files;
    const struct request_file *found = request_files_find(files, wide_to_utf8(files->arena, path));
    *file = found != NULL ? dxc_files_blob(files->arena, found->content->bytes) : NULL;
    return found != NULL ? DXC_OK : DXC_FAILED;
}

struct dxc_includer *dxc_files_includer(struct request_files *files)
{
    static const struct dxc_includer_methods methods = {
        {refuse_query, keep_one_reference, keep_one_reference}, load};
    struct request_includer *includer = ARENA_NEW(files->arena, struct request_includer, 1);
    *includer = (struct request_includer){{&methods}, files};
    return &includer->includer;
}
