/*
 * The part of Slang's public API that the worker uses. Slang keeps it binary-compatible between
 * releases. An object is passed as a pointer to a pointer to a table of its methods, as in COM.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A negative status is a failure. */
typedef int32_t slang_status;

#define SLANG_OK 0
#define SLANG_NOT_IMPLEMENTED ((slang_status)0x80004001)
#define SLANG_NO_INTERFACE ((slang_status)0x80004002)
#define SLANG_NOT_FOUND ((slang_status)0x82000005)

struct slang_interface_id {
    uint32_t first;
    uint16_t middle[2];
    uint8_t last[8];
};

/* The methods that every object's table starts with. */
struct slang_object_methods {
    slang_status (*query_interface)(void *self, const struct slang_interface_id *id, void **object);
    uint32_t (*add_reference)(void *self);
    uint32_t (*release)(void *self);
};

/* A run of bytes. */
struct slang_blob {
    const struct slang_blob_methods *methods;
};

struct slang_blob_methods {
    struct slang_object_methods object;
    const void *(*data)(struct slang_blob *self);
    size_t (*size)(struct slang_blob *self);
};

enum slang_path_type { SLANG_FOLDER, SLANG_FILE };

enum slang_path_form { SLANG_SIMPLIFIED, SLANG_CANONICAL, SLANG_FOR_DISPLAY, SLANG_FOR_SYSTEM };

/* Slang's "extended" file system, through which the compiler finds and reads its sources. */
struct slang_file_system {
    const struct slang_file_system_methods *methods;
};

struct slang_file_system_methods {
    struct slang_object_methods object;
    void *(*cast)(struct slang_file_system *self, const struct slang_interface_id *id);
    slang_status (*load)(struct slang_file_system *self, const char *path,
                         struct slang_blob **bytes);
    slang_status (*identify)(struct slang_file_system *self, const char *path,
                             struct slang_blob **identity);
    slang_status (*combine)(struct slang_file_system *self, enum slang_path_type base_type,
                            const char *base, const char *name, struct slang_blob **path);
    slang_status (*get_type)(struct slang_file_system *self, const char *path,
                             enum slang_path_type *type);
    slang_status (*respell)(struct slang_file_system *self, enum slang_path_form form,
                            const char *path, struct slang_blob **spelling);
    void (*clear_cache)(struct slang_file_system *self);
    slang_status (*list_folder)(struct slang_file_system *self, const char *path,
                                void (*visit)(void), void *context);
    /* Returns 0 if the paths are not on disk. */
    uint8_t (*get_system_path_kind)(struct slang_file_system *self);
};

/* A stream that the compiler prints to. */
struct slang_writer {
    const struct slang_writer_methods *methods;
};

struct slang_writer_methods {
    struct slang_object_methods object;
    char *(*begin_append)(struct slang_writer *self, size_t room);
    slang_status (*end_append)(struct slang_writer *self, char *data, size_t size);
    slang_status (*write)(struct slang_writer *self, const char *data, size_t size);
    void (*flush)(struct slang_writer *self);
    bool (*is_console)(struct slang_writer *self);
    slang_status (*set_mode)(struct slang_writer *self, unsigned mode);
};

enum slang_channel { SLANG_DIAGNOSTICS, SLANG_STDOUT, SLANG_STDERR };

struct slang_session_options {
    uint32_t size; /* the size of this struct */
    uint32_t api_version;
    uint32_t oldest_language_version;
    bool enables_glsl;
    uint32_t reserved[16];
};

struct slang_session; /* holds the built-in modules, and takes long to create */
struct slang_compile;

struct slang_api {
    slang_status (*create_session)(const struct slang_session_options *options,
                                   struct slang_session **session);
    void (*destroy_session)(struct slang_session *session);
    struct slang_compile *(*create_compile)(struct slang_session *session);
    void (*destroy_compile)(struct slang_compile *compile);
    void (*set_file_system)(struct slang_compile *compile, struct slang_file_system *file_system);
    void (*set_writer)(struct slang_compile *compile, enum slang_channel channel,
                       struct slang_writer *writer);
    void (*add_search_path)(struct slang_compile *compile, const char *folder);
    void (*act_as_slangc)(struct slang_compile *compile);
    slang_status (*parse_arguments)(struct slang_compile *compile, const char *const *arguments,
                                    int count);
    slang_status (*compile)(struct slang_compile *compile);
};
