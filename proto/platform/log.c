#include "proto/platform/log.h"

#include "proto/platform/clock.h"
#include "proto/platform/file.h"
#include "proto/platform/self.h"

#include <stdatomic.h>

enum { MAX_LOG_SIZE = 64 << 10, MAX_LINE_SIZE = 4 << 10 };

static atomic_bool uses_stderr;
static const char *log_path;

void log_to_stderr(void)
{
    uses_stderr = true;
}

void log_to_file(const char *path)
{
    log_path = path;
}

static void append_to_file(struct arena *arena, const char *message)
{
    char when[32];
    const struct tm now = clock_calendar();
    strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", &now);
    const struct slice line =
        slice_of(arena_printf(arena, "%s [%u] %.*s\n", when, self_id(), MAX_LINE_SIZE, message));
    if (stamp_of_path(log_path).size + line.size > MAX_LOG_SIZE)
        file_rename(log_path, arena_printf(arena, "%s.old", log_path));
    file_append(log_path, line);
}

void log_printf(const char *format, ...)
{
    if (!uses_stderr && log_path == NULL)
        return;
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    if (uses_stderr)
        handle_write(handle_stderr(), slice_of(arena_printf(&arena, "shaderd: %s\n", message)));
    else
        append_to_file(&arena, message);
    arena_close(&arena);
}
