/*
 * A key is the hash of the fields below. Each field is tagged and carries its length, so different
 * fields never give the same bytes.
 *
 *   plain     ::= 'E' epoch options 'D' strings(defines) ('C' digest ('I' include)*)* listed?
 *   listed    ::= 'P' outputs candidates(found) candidates(absent)
 *   candidates::= number(count) (origin base name)*
 *   options   ::= 'T' toolchain 'O' dialect product strings(flags) path_effect
 *   include   ::= name is_angled number(0 if missing, or 1 + file)
 *   spelled   ::= plain 'S' source_name command_line strings(include_dirs)
 *                 strings(defines as given) (folder (origin base)*)* location?
 *   location  ::= 'L' working_folder real_path*
 *   located   ::= 'W' bytes(spelled key) working_folder
 *   optimizer ::= 'E' epoch options 'F' bytes(hash of the front end's output)
 *   verdict   ::= 'E' epoch 'V' validator strings(target flags) bytes(hash of the module)
 *
 * Only a dialect that lists candidates has `listed` and `location`. The parts of `location` are
 * empty unless the result may contain those paths.
 *
 * The plain fields hold no path, so checkouts share results. A result that contains a path is
 * stored under the spelled key, and one that contains the working folder under the located key.
 */
#pragma once

#include "proto/request.h"

/* Returns the digest of a file's bytes, made with the hash function that the key uses. */
typedef struct slice key_digest_fn(struct content *content);

void key_put_plain(struct buf *out, const struct request *request, const char *toolchain,
                   key_digest_fn *digest);

/* Appends the fields that a spelled key has after those of the plain key. */
void key_put_spellings(struct buf *out, const struct request *request);

struct request_keys {
    struct hash plain;
    struct hash spelled;
};

/*
 * Returns the request's plain and spelled keys. `toolchain` is the toolchain's identity. The caller
 * must have set `content->hash` for each of the request's files.
 */
struct request_keys key_for_request(const struct request *request, const char *toolchain);

/* Returns the located key that extends a spelled key. */
struct hash key_for_folder(struct hash spelled, const char *working_folder);

/* Returns the key of an optimized module, given the hash of the unoptimized module. */
struct hash key_for_optimizer(const struct request *request, const char *toolchain,
                              struct hash front_end_output);

struct hash key_for_verdict(const char *validator, const struct strings *target_flags,
                            struct slice module);
