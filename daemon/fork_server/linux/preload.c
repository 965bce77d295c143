/*
 * When shaderd-fork-server.so is in LD_PRELOAD, it turns a glslc or glslang process into a fork
 * server. This file holds all of its replacements for functions of the C and C++ libraries. The
 * code needs glibc.
 */
#include "build_config.h"
#include "daemon/fork_server/linux/accept_loop.h"
#include "daemon/fork_server/linux/tables.h"
#include "daemon/fork_server/table_command.h"
#include "proto/base/mem.h"
#include "proto/platform/linux/fork_protocol.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define REPLACES(symbol) __asm__(symbol) __attribute__((visibility("default")))
#define REPLACED(function, symbol) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, symbol))

typedef int main_fn(int argc, char **argv, char **environment);
typedef void any_fn(void);

int start_program(main_fn *function, int argc, char **argv, any_fn *init, any_fn *fini,
                  any_fn *loader_fini, void *stack_end) REPLACES("__libc_start_main");
void *allocate(size_t size) REPLACES("malloc");
void *reallocate(void *block, size_t size) REPLACES("realloc");
void release(void *block) REPLACES("free");
FILE *open_stream(const char *path, const char *mode) REPLACES("fopen");
FILE *open_stream_64(const char *path, const char *mode) REPLACES("fopen64");
int start_thread(void) REPLACES("pthread_create");

/*
 * C++'s operators new and delete would call malloc() and free(). Replacing the operators too saves
 * that extra call.
 */
#if __SIZEOF_SIZE_T__ == 8
void *new_object(size_t size) REPLACES("_Znwm");
void delete_object(void *block) REPLACES("_ZdlPv") __attribute__((alias("free")));
void delete_object_sized(void *block) REPLACES("_ZdlPvm") __attribute__((alias("free")));
#endif

void *glibc_reallocate(void *block, size_t size) __asm__("__libc_realloc");
void glibc_release(void *block) __asm__("__libc_free");
int glibc_on_exit(void (*function)(int, void *), void *argument) __asm__("on_exit");

static struct bump_heap heap;
static main_fn *compiler_main;

static inline void *allocate_zeroed(size_t size)
{
    void *block = bump_heap_allocate(&heap, size);
    if (tables.are_being_built)
        tables_note_block(&heap, block, size);
    return block != NULL ? block : calloc(1, size);
}

void *allocate(size_t size)
{
    return allocate_zeroed(size);
}

#if __SIZEOF_SIZE_T__ == 8
void *new_object(size_t size)
{
    void *block = allocate_zeroed(size);
    if (block == NULL)
        abort();
    return block;
}
#endif

void release(void *block)
{
    if (!bump_heap_holds(&heap, block))
        glibc_release(block);
    else if (bump_heap_offset(&heap, block) < tables.grafted_size)
        tables_forget();
    else
        bump_heap_release(&heap, block);
}

/*
 * The heap does not record a block's size, so this copies up to `size` bytes, which may include
 * bytes from beyond the old block.
 */
void *reallocate(void *block, size_t size)
{
    if (!bump_heap_holds(&heap, block))
        return glibc_reallocate(block, size);
    void *moved = allocate_zeroed(size);
    if (moved != NULL) {
        memmove(moved, block, MIN_OF(size, heap.size - bump_heap_offset(&heap, block)));
        release(block);
    }
    return moved;
}

static void watch_for_stop_header(const char *path)
{
    if (tables.are_being_built && strstr(path, TABLE_COMMAND_HEADER) != NULL)
        tables_send(&heap);
}

FILE *open_stream(const char *path, const char *mode)
{
    watch_for_stop_header(path);
    return REPLACED(open_stream, "fopen")(path, mode);
}

FILE *open_stream_64(const char *path, const char *mode)
{
    watch_for_stop_header(path);
    return REPLACED(open_stream_64, "fopen64")(path, mode);
}

/*
 * Aborts if the compiler starts a thread, because the heap has no lock. The client then runs the
 * compiler without a fork server.
 */
int start_thread(void)
{
    abort();
}

/*
 * Skips the destructors of the compiler's globals. They only free memory, and they take a quarter
 * of the time of a small compile.
 */
static void exit_without_destructors(int status, void *unused)
{
    (void)unused;
    fflush(NULL);
    _exit(status);
}

static int serve(int argc, char **argv, char **environment)
{
    (void)environment;
    const char *variable = getenv(FORK_VARIABLE);
    struct main_call call = {compiler_main, argc, argv};
    const char *problem = NULL;
    if (variable == NULL || strlen(variable) != strlen(BUILD_NAME) + FORK_SECRET_SIZE ||
        strncmp(variable, BUILD_NAME, strlen(BUILD_NAME)) != 0)
        problem = "the fork server's library is of another build";
    else if (!bump_heap_init(&heap))
        problem = "there are not enough addresses for the fork server's heap";
    else
        problem = tables_graft(&heap, call);

    const char *answer = problem != NULL ? problem : FORK_READY;
    if (send(FORK_FD_DAEMON, answer, strlen(answer), MSG_NOSIGNAL) < 0 || problem != NULL)
        _exit(EXIT_FAILURE);
    /*
     * Leave the daemon's process group. After Ctrl-C, a daemon in the foreground finishes its
     * running compiles, so the SIGINT must not kill them.
     */
    setpgid(0, 0);
    glibc_on_exit(exit_without_destructors, NULL);
    accept_loop_run(variable + strlen(BUILD_NAME), &call);
    return call.function(call.argc, call.argv, environ);
}

/* Lets the program's constructors run as usual, and then runs serve() in place of main(). */
int start_program(main_fn *function, int argc, char **argv, any_fn *init, any_fn *fini,
                  any_fn *loader_fini, void *stack_end)
{
    compiler_main = function;
    return REPLACED(start_program, "__libc_start_main")(serve, argc, argv, init, fini, loader_fini,
                                                        stack_end);
}
