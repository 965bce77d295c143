/*
 * A request as the daemon holds it, with its toolchain and its keys. A compile that others have
 * joined may outlive the client that asked for it, so an order is shared.
 */
#pragma once

#include "daemon/services.h"
#include "proto/key.h"

struct order {
    struct services *services;
    struct request request;
    struct toolchain *toolchain;
    struct remote *remote; /* the client's team cache, or null */
    bool is_nested;

    /* Set by order_settle(). */
    enum toolchain_mode mode;
    struct request_keys keys;     /* `spelled` is the located key, if the folder may show */
    struct hash spelled_anywhere; /* the spelled key, for results that do not show the folder */

    struct arena arena;
    size_t references;
};

/* Decodes a COMPILE message, and sets its `id`. Null if it is not sound. */
struct order *order_new(struct services *services, struct slice payload,
                        const struct contents *contents, uint32_t *id);

struct order *order_retain(struct order *order);
void order_release(struct order *order);

/* Once the toolchain is ready: decides how it runs, whether it is cached, and under what keys. */
void order_settle(struct order *order);

/* Whether it may be answered by anything but a compile of its own. */
bool order_uses_cache(const struct order *order);

struct remote_keys order_remote_keys(const struct order *order);

/* Looks in the local store. */
bool order_find(const struct order *order, struct arena *arena, struct result *result);

/* Decodes a team cache's entry and, if it can answer the order, keeps it locally. */
bool order_adopt(const struct order *order, struct arena *arena, const struct entry *entry,
                 struct result *result);

/* Keeps a lasting result, locally and in the team cache. */
void order_keep(const struct order *order, const struct result *result);
