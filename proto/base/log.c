#include "proto/base/log.h"

#include "proto/base/file.h"

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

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
    struct tm parts;
    const time_t now = time(NULL);
    strftime(when, sizeof when, "%FT%TZ", gmtime_r(&now, &parts));
    const struct slice line =
        slice_of(arena_printf(arena, "%s [%d] %.*s\n", when, getpid(), MAX_LINE_SIZE, message));
    if (stamp_of_path(log_path).size + line.size > MAX_LOG_SIZE)
        rename(log_path, arena_printf(arena, "%s.old", log_path));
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
        file_write_fd(STDERR_FILENO, slice_of(arena_printf(&arena, "shaderd: %s\n", message)));
    else
        append_to_file(&arena, message);
    arena_close(&arena);
}
