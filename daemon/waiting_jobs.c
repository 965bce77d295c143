#include "daemon/waiting_jobs.h"

#include <stdlib.h>

struct job_group {
    uint64_t key;
    struct list jobs;
    struct list link;
};

static struct job_group *group_at(struct list *link)
{
    return CONTAINER_OF(link, struct job_group, link);
}

static struct job *first_job(const struct list *jobs)
{
    return CONTAINER_OF(jobs->next, struct job, link);
}

static struct job_group *join_group(struct job_groups *groups, uint64_t key, struct list *member,
                                    bool goes_first)
{
    struct job_group *group = table_get(&groups->by_key, SLICE_OVER(key));
    if (group == NULL) {
        group = MEM_NEW(struct job_group);
        group->key = key;
        list_init(&group->jobs);
        list_append(&groups->all, &group->link);
        table_put(&groups->by_key, SLICE_OVER(key), group);
    }
    list_append(goes_first ? group->jobs.next : &group->jobs, member);
    return group;
}

/* Removes `member` from its group, if it has one, and sets `*group` to null. */
static void leave_group(struct job_groups *groups, struct job_group **group, struct list *member)
{
    if (*group == NULL)
        return;
    list_remove(member);
    if (list_is_empty(&(*group)->jobs)) {
        list_remove(&(*group)->link);
        table_remove(&groups->by_key, SLICE_OVER((*group)->key));
        free(*group);
    }
    *group = NULL;
}

void waiting_jobs_init(struct waiting_jobs *waiting)
{
    *waiting = (struct waiting_jobs){0};
    list_init(&waiting->without_slot);
    list_init(&waiting->by_client.all);
    list_init(&waiting->by_overflow.all);
}

void waiting_jobs_close(struct waiting_jobs *waiting)
{
    table_close(&waiting->by_client.by_key);
    table_close(&waiting->by_overflow.by_key);
}

void waiting_jobs_add(struct waiting_jobs *waiting, struct job *job)
{
    struct waiting_place *place = &job->place;
    if (job->is_suspended) {
        list_init(&job->link);
    } else if (job->needs_no_slot) {
        list_append(&waiting->without_slot, &job->link);
    } else {
        place->client_group =
            join_group(&waiting->by_client, job->client_id, &job->link, job->goes_first);
        if (job->overflow != NULL)
            place->overflow_group = join_group(&waiting->by_overflow, (uintptr_t)job->overflow,
                                               &place->overflow_link, job->goes_first);
    }
}

void waiting_jobs_remove(struct waiting_jobs *waiting, struct job *job)
{
    leave_group(&waiting->by_overflow, &job->place.overflow_group, &job->place.overflow_link);
    leave_group(&waiting->by_client, &job->place.client_group, &job->link);
    list_remove(&job->link);
}

struct job *waiting_jobs_next(const struct waiting_jobs *waiting)
{
    if (!list_is_empty(&waiting->without_slot))
        return first_job(&waiting->without_slot);
    if (list_is_empty(&waiting->by_client.all))
        return NULL;
    return first_job(&group_at(waiting->by_client.all.next)->jobs);
}

struct job *waiting_jobs_first_of(const struct waiting_jobs *waiting, uint64_t client_id)
{
    const struct job_group *group = table_get(&waiting->by_client.by_key, SLICE_OVER(client_id));
    return group != NULL ? first_job(&group->jobs) : NULL;
}

void waiting_jobs_end_turn(struct waiting_jobs *waiting, struct job *job)
{
    struct job_group *group = job->place.client_group;
    if (group == NULL)
        return;
    list_remove(&group->link);
    list_append(&waiting->by_client.all, &group->link);
}

/*
 * Marks about `count` of the jobs that will start next, so that this round does not send them to an
 * overflow executor. Each client gets an equal share of `count`.
 */
static void mark_kept_jobs(struct waiting_jobs *waiting, size_t count)
{
    size_t clients_left = waiting->by_client.by_key.count;
    for (struct list *client = waiting->by_client.all.next; count > 0 && clients_left > 0;
         client = client->next, clients_left--) {
        const struct list *jobs = &group_at(client)->jobs;
        size_t share = (count + clients_left - 1) / clients_left;
        for (struct list *link = jobs->next; link != jobs && share > 0; link = link->next) {
            CONTAINER_OF(link, struct job, link)->place.kept_in_round = waiting->round;
            share--;
            count--;
        }
    }
}

/*
 * Offers the group's jobs to `send`. Sending the last job frees the group, so the loop finds the
 * next link, and whether this job is the last, before it sends each job.
 */
static void send_group(struct waiting_jobs *waiting, struct job_group *group,
                       bool (*send)(struct job *job))
{
    struct list *link = group->jobs.next;
    for (bool is_last = false; !is_last;) {
        struct job *job = CONTAINER_OF(link, struct job, place.overflow_link);
        link = link->next;
        is_last = link == &group->jobs;
        if (job->place.kept_in_round == waiting->round || send(job))
            continue;
        if (job->overflow != NULL)
            return;
        leave_group(&waiting->by_overflow, &job->place.overflow_group, &job->place.overflow_link);
    }
}

void waiting_jobs_send(struct waiting_jobs *waiting, size_t kept_count,
                       bool (*send)(struct job *job))
{
    if (list_is_empty(&waiting->by_overflow.all))
        return;
    waiting->round++;
    mark_kept_jobs(waiting, kept_count);
    LIST_EACH (link, &waiting->by_overflow.all)
        send_group(waiting, group_at(link), send);
}
