/* An intrusive, circular, doubly linked list. The head and each member's link share one type. */
#pragma once

#include "proto/base/mem.h"

#include <stdbool.h>

struct list {
    struct list *next;
    struct list *previous;
};

/* Visits each link in order. The loop's body may remove the current link, but no other link. */
#define LIST_EACH(link, head)                                                                \
    for (struct list * (link) = (head)->next, *link##_next = (link)->next; (link) != (head); \
         (link) = link##_next, link##_next = (link)->next)

static inline void list_init(struct list *list)
{
    list->next = list;
    list->previous = list;
}

static inline bool list_is_empty(const struct list *head)
{
    return head->next == head;
}

static inline void list_append(struct list *head, struct list *link)
{
    link->next = head;
    link->previous = head->previous;
    head->previous->next = link;
    head->previous = link;
}

static inline void list_prepend(struct list *head, struct list *link)
{
    list_append(head->next, link);
}

/* Removes a link from its list. Does nothing if the link is initialised and is in no list. */
static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

/* Removes and returns the first link of a list that is not empty. */
static inline struct list *list_shift(struct list *head)
{
    struct list *first = head->next;
    head->next = first->next;
    first->next->previous = head;
    list_init(first);
    return first;
}

/* Removes and returns the last link of a list that is not empty. */
static inline struct list *list_pop(struct list *head)
{
    struct list *last = head->previous;
    head->previous = last->previous;
    last->previous->next = head;
    list_init(last);
    return last;
}

/* Initialises the list `to`, and moves all members of `from` into it. */
static inline void list_move(struct list *to, struct list *from)
{
    list_append(from, to);
    list_remove(from);
}
