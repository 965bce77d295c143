/*
 * The part of libdxcompiler's binary interface that the worker uses. Each object starts with a
 * pointer to its table of methods, and each table starts with the three methods of COM's IUnknown.
 * A table is declared only up to the last method that the worker uses.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && !defined(_WIN64)
#define DXC_CALL __stdcall
#else
#define DXC_CALL
#endif

/* A status is negative for a failure. */
typedef int32_t dxc_status;
enum { DXC_OK = 0, DXC_NO_INTERFACE = -0x7fffbffe, DXC_FAILED = -0x7fffbffb };

/* A GUID, which names a class or an interface. */
struct dxc_id {
    uint32_t first;
    uint16_t second;
    uint16_t third;
    uint8_t rest[8];
};

#define DXC_ID(first, second, third, ...) \
    (&(const struct dxc_id){first, second, third, {__VA_ARGS__}})

#define DXC_COMPILER_CLASS \
    DXC_ID(0x73e22d93, 0xe6ce, 0x47f3, 0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0)
#define DXC_COMPILER_ID \
    DXC_ID(0x8c210bf3, 0x011f, 0x4422, 0x8d, 0x70, 0x6f, 0x9a, 0xcb, 0x8d, 0xb6, 0x17)
#define DXC_RESULT_ID \
    DXC_ID(0x58346cda, 0xdde7, 0x4497, 0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59)
#define DXC_BLOB_ID \
    DXC_ID(0x8ba5fb08, 0x5195, 0x40e2, 0xac, 0x58, 0x0d, 0x98, 0x9c, 0x3a, 0x01, 0x02)
#define DXC_VERSION_ID \
    DXC_ID(0xb04f5b50, 0x2059, 0x4f12, 0xa8, 0xff, 0xa1, 0xe0, 0xcd, 0xe1, 0xcc, 0x7e)

/* The library's one exported function, DxcCreateInstance. */
typedef dxc_status DXC_CALL dxc_create_fn(const struct dxc_id *class_id, const struct dxc_id *id,
                                          void **object);

struct dxc_object_methods {
    dxc_status(DXC_CALL *query)(void *self, const struct dxc_id *id, void **object);
    uint32_t(DXC_CALL *retain)(void *self);
    uint32_t(DXC_CALL *release)(void *self);
};

/* IDxcBlob. */
struct dxc_blob {
    const struct dxc_blob_methods *methods;
};

struct dxc_blob_methods {
    struct dxc_object_methods object;
    const void *(DXC_CALL *data)(struct dxc_blob *self);
    size_t(DXC_CALL *size)(struct dxc_blob *self);
};

/* IDxcIncludeHandler. */
struct dxc_includer {
    const struct dxc_includer_methods *methods;
};

struct dxc_includer_methods {
    struct dxc_object_methods object;
    dxc_status(DXC_CALL *load)(struct dxc_includer *self, const wchar_t *path,
                               struct dxc_blob **file);
};

enum dxc_output_kind {
    DXC_OUTPUT_SHADER_HASH = 4,
    DXC_OUTPUT_REFLECTION = 8,
    DXC_OUTPUT_ROOT_SIGNATURE = 9,
    DXC_OUTPUT_EXTRA_FILES = 10,
    DXC_OUTPUT_REMARKS = 11,
};

/* IDxcResult. A compile returns an IDxcOperationResult, whose table ends after `messages`. */
struct dxc_result {
    const struct dxc_result_methods *methods;
};

struct dxc_result_methods {
    struct dxc_object_methods object;
    dxc_status(DXC_CALL *status)(struct dxc_result *self, dxc_status *status);
    dxc_status(DXC_CALL *main_output)(struct dxc_result *self, struct dxc_blob **output);
    dxc_status(DXC_CALL *messages)(struct dxc_result *self, struct dxc_blob **text);
    /* The library returns a 32-bit BOOL on Windows and a bool elsewhere. One byte suits both. */
    uint8_t(DXC_CALL *has_output)(struct dxc_result *self, enum dxc_output_kind kind);
    dxc_status(DXC_CALL *output)(struct dxc_result *self, enum dxc_output_kind kind,
                                 const struct dxc_id *id, struct dxc_blob **output,
                                 struct dxc_blob **name);
};

struct dxc_define {
    const wchar_t *name;
    const wchar_t *value; /* may be null */
};

/* IDxcCompiler. The worker uses it, and not the newer IDxcCompiler3, because dxc itself does. */
struct dxc_compiler {
    const struct dxc_compiler_methods *methods;
};

struct dxc_compiler_methods {
    struct dxc_object_methods object;
    dxc_status(DXC_CALL *compile)(struct dxc_compiler *self, struct dxc_blob *source,
                                  const wchar_t *source_name, const wchar_t *entry_point,
                                  const wchar_t *profile, const wchar_t **arguments,
                                  uint32_t argument_count, const struct dxc_define *defines,
                                  uint32_t define_count, struct dxc_includer *includer,
                                  struct dxc_result **result);
    dxc_status(DXC_CALL *preprocess)(struct dxc_compiler *self, struct dxc_blob *source,
                                     const wchar_t *source_name, const wchar_t **arguments,
                                     uint32_t argument_count, const struct dxc_define *defines,
                                     uint32_t define_count, struct dxc_includer *includer,
                                     struct dxc_result **result);
    dxc_status(DXC_CALL *disassemble)(struct dxc_compiler *self, struct dxc_blob *container,
                                      struct dxc_blob **text);
};

/* IDxcVersionInfo. */
struct dxc_version {
    const struct dxc_version_methods *methods;
};

struct dxc_version_methods {
    struct dxc_object_methods object;
    dxc_status(DXC_CALL *numbers)(struct dxc_version *self, uint32_t *major, uint32_t *minor);
};

#define DXC_RELEASE(pointer) ((pointer)->methods->object.release(pointer))
