/* The files that clients have sent. Equal bytes are held once, however many requests use them. */
#pragma once

#include "proto/base/table.h"
#include "proto/request.h"

/*
 * The interned file contents. A zero-filled table is empty. Close the table after every content has
 * been released.
 */
struct content_table {
    struct table by_hash;
};

/*
 * Returns the interned copy of `bytes`, with its hash set. The caller must call content_release().
 */
struct content *content_table_intern(struct content_table *content_table, struct slice bytes);

void content_table_close(struct content_table *content_table);

/* The following functions accept only a content that content_table_intern() returned. */
void content_retain(struct content *content);
void content_release(struct content *content);
struct slice content_sha256(struct content *content);
