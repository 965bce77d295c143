/*
 * Uploads the local results that a team cache lacks. One push covers one page, which is a limited
 * number of the store's entries, so that memory use is bounded, and so that the client can show
 * progress or give up between pages.
 */
#pragma once

#include "cache/remote/remote.h"

/* The state of one push. Embed it in a struct of your own, and set the first four members. */
struct push {
    struct store *store;
    struct remote *remote;
    /*
     * Where the page starts. Pass 0 for the first page. The push sets this member to the start of
     * the next page, or to 0 after the last page.
     */
    uint32_t position;
    /* Called when the page is done, but never from within push_start(). It may free the push. */
    void (*on_end)(struct push *push);

    struct entries_shareable totals; /* for the whole store; set only for the first page */
    uint64_t counts[UPLOAD_OUTCOME_COUNT];
    char cause[128]; /* the cause of the first failure, or empty */

    struct arena arena;
    struct entry_names page;
    bool is_page_read;
    size_t pending_count;
    struct store_operation operation;
    struct upload_waiter waiter;
};

void push_start(struct push *push);
