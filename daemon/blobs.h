/* The files that clients have sent. Equal bytes are held once, however many requests use them. */
#pragma once

#include "proto/base/table.h"
#include "proto/request.h"

/* A zero-filled struct is empty. Close it when every content has been released. */
struct blobs {
    struct table by_hash;
};

/* Returns the content for `bytes`, with its hash set, and a reference that the caller owns. */
struct content *blobs_intern(struct blobs *blobs, struct slice bytes);

void blobs_close(struct blobs *blobs);

/* These take a content from blobs_intern(). */
void blob_retain(struct content *content);
void blob_release(struct content *content);
struct slice blob_sha256(struct content *content);
