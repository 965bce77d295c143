/*
 * Uploads the local results that a team cache lacks. One push covers one page of the store, so
 * that memory stays bounded, and its client can show progress or give up between pages.
 */
#pragma once

#include "cache/remote/remote.h"

/* Embed it in a struct of your own, and set the first four members. */
struct push {
    struct store *store;
    struct remote *remote;
    uint32_t position; /* 0 for the first page. Set to where the next begins, or to 0 at the end. */
    void (*on_end)(struct push *push); /* never within push_start(); it may free the push */

    struct entries_shareable totals; /* of the whole store; set for the first page only */
    uint64_t counts[UPLOAD_OUTCOME_COUNT];
    char cause[128]; /* of the first failure; empty if there was none */

    struct arena arena;
    struct entry_names page;
    bool is_page_read;
    size_t pending_count;
    struct store_operation operation;
    struct upload_waiter waiter;
};

void push_start(struct push *push);
