#include "proto/base/table.h"

#include "proto/base/mem.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct table_node {
    struct table_node *next;
    void *value;
    size_t key_size;
    char key[];
};

static struct slice key_of(const struct table_node *node)
{
    return (struct slice){node->key, node->key_size};
}

/* Returns the link that points to the key's node, or the null link where that node would go. */
static struct table_node **find(const struct table *table, struct slice key)
{
    struct table_node **at = &table->buckets[XXH3_64bits(key.data, key.size) % table->bucket_count];
    while (*at != NULL && !slice_equal(key_of(*at), key))
        at = &(*at)->next;
    return at;
}

static void grow(struct table *table)
{
    const struct table old = *table;
    table->bucket_count = old.bucket_count * 2 + 16;
    table->buckets = mem_zeroed(table->bucket_count, sizeof(struct table_node *));
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct table_node *node = old.buckets[i], *next; node != NULL; node = next) {
            next = node->next;
            node->next = NULL;
            *find(table, key_of(node)) = node;
        }
    }
    free(old.buckets);
}

void *table_get(const struct table *table, struct slice key)
{
    const struct table_node *node = table->count > 0 ? *find(table, key) : NULL;
    return node != NULL ? node->value : NULL;
}

void table_put(struct table *table, struct slice key, void *value)
{
    if (table->count == table->bucket_count)
        grow(table);
    struct table_node **at = find(table, key);
    if (*at == NULL) {
        *at = mem_zeroed(1, sizeof **at + key.size);
        (*at)->key_size = key.size;
        if (key.size > 0)
            memcpy((*at)->key, key.data, key.size);
        table->count++;
    }
    (*at)->value = value;
}

bool table_add(struct table *table, struct slice key)
{
    const size_t before = table->count;
    table_put(table, key, table);
    return table->count > before;
}

void table_remove(struct table *table, struct slice key)
{
    if (table->count == 0)
        return;
    struct table_node **at = find(table, key);
    struct table_node *node = *at;
    if (node != NULL) {
        *at = node->next;
        table->count--;
        free(node);
    }
}

void table_close(struct table *table)
{
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct table_node *node = table->buckets[i], *next; node != NULL; node = next) {
            next = node->next;
            free(node);
        }
    }
    free(table->buckets);
    *table = (struct table){0};
}
