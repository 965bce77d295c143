/*
 * An executor whose jobs end only when a test says so, and a clock that moves only then. Link with
 * --wrap=clock_now_us.
 */
#pragma once

#include "daemon/scheduler.h"
#include "tests/unit/unit.h"

static uint64_t fake_now_us = 1;

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming): the linker's name */
uint64_t __wrap_clock_now_us(void);
uint64_t __wrap_clock_now_us(void)
{
    return fake_now_us;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming) */

/* Moves the clock, and fires the scheduler's timer as the loop would. */
static inline void fake_clock_advance(struct scheduler *scheduler, uint64_t milliseconds)
{
    fake_now_us += 1000 * milliseconds;
    if (uv_is_active((uv_handle_t *)&scheduler->limit_timer))
        scheduler->limit_timer.timer_cb(&scheduler->limit_timer);
}

static bool fake_refuses_to_start;
static size_t fake_run_count; /* runs that have started, and have not ended */

static inline struct execution *fake_start(struct executor *executor, struct job *job)
{
    assert_ptr_equal(executor, job->executor);
    if (fake_refuses_to_start)
        return NULL;
    struct execution *execution = MEM_NEW(struct execution);
    execution->job = job;
    fake_run_count++;
    return execution;
}

/* A test also calls this before it reports the end of a run. */
static inline void fake_end(struct execution *execution)
{
    assert_ptr_equal(execution->job->execution, execution);
    assert_true(fake_run_count-- > 0);
    free(execution);
}

static inline const char *fake_check_limits(struct execution *execution, struct arena *arena)
{
    return limits_check(arena, execution->job->request->limits, 0, execution->job->started_us);
}

static inline struct executor fake_executor(bool depends_on_client)
{
    return (struct executor){.start = fake_start,
                             .cancel = fake_end,
                             .check_limits = fake_check_limits,
                             .depends_on_client = depends_on_client};
}
