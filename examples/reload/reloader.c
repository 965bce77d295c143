#include "reloader.h"

#include <shaderd.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

struct watched_file {
    struct watched_file *next;
    struct timespec modified; /* zero if the file is missing */
    char path[];
};

struct reloader {
    const char *manifest;
    const char *id;
    const char *const *axes;
    shaderd_session *session;
    shaderd_job *job;
    shaderd_result *current; /* holds the module that is in use */
    struct watched_file *files;
    bool has_new_files; /* some files were added to the list after the job had read them */
};

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (memory == NULL)
        abort();
    return memory;
}

static void watch(struct reloader *reloader, const char *path)
{
    for (const struct watched_file *file = reloader->files; file != NULL; file = file->next) {
        if (strcmp(file->path, path) == 0)
            return;
    }
    const size_t size = strlen(path) + 1;
    struct watched_file *file = allocate(sizeof *file + size);
    memcpy(file->path, path, size);
    file->next = reloader->files;
    reloader->files = file;
    reloader->has_new_files = true;
}

/* An engine would use its own file watcher here. */
static bool take_changes(struct reloader *reloader)
{
    bool has_changed = reloader->has_new_files;
    reloader->has_new_files = false;
    for (struct watched_file *file = reloader->files; file != NULL; file = file->next) {
        struct stat status;
        const struct timespec now =
            stat(file->path, &status) == 0 ? status.st_mtim : (struct timespec){0};
        has_changed |= now.tv_sec != file->modified.tv_sec || now.tv_nsec != file->modified.tv_nsec;
        file->modified = now;
    }
    return has_changed;
}

/* Reads the manifest again, since it may be the file that changed. An error in it fails the job. */
static void start_job(struct reloader *reloader)
{
    shaderd_manifest *manifest = shaderd_manifest_open(reloader->session, reloader->manifest, NULL);
    for (size_t i = 0; shaderd_manifest_input(manifest, i) != NULL; i++)
        watch(reloader, shaderd_manifest_input(manifest, i));
    shaderd_request *request = shaderd_manifest_request(manifest, reloader->id, reloader->axes);
    shaderd_job_cancel(reloader->job);
    reloader->job = shaderd_submit(reloader->session, request);
    shaderd_request_free(request);
    shaderd_manifest_close(manifest);
}

static void watch_inputs(struct reloader *reloader, const shaderd_result *result)
{
    for (size_t i = 0; shaderd_result_input(result, i) != NULL; i++)
        watch(reloader, shaderd_result_input(result, i));
    /* After a failure, also watch the paths at which a missing header could be created. */
    for (size_t i = 0; shaderd_result_searched_path(result, i) != NULL; i++)
        watch(reloader, shaderd_result_searched_path(result, i));
}

struct reloader *reloader_open(const char *manifest, const char *id, const char *const *axes)
{
    struct reloader *reloader = allocate(sizeof *reloader);
    *reloader = (struct reloader){
        .manifest = manifest, .id = id, .axes = axes, .session = shaderd_session_open()};
    watch(reloader, manifest);
    return reloader;
}

void reloader_close(struct reloader *reloader)
{
    while (reloader->files != NULL) {
        struct watched_file *file = reloader->files;
        reloader->files = file->next;
        free(file);
    }
    shaderd_job_cancel(reloader->job);
    shaderd_result_free(reloader->current);
    shaderd_session_close(reloader->session);
    free(reloader);
}

bool reloader_poll(struct reloader *reloader, const uint32_t **code, size_t *size)
{
    if (take_changes(reloader))
        start_job(reloader);
    shaderd_result *result = reloader->job != NULL ? shaderd_job_poll(reloader->job) : NULL;
    if (result == NULL)
        return false;
    reloader->job = NULL;
    watch_inputs(reloader, result);
    /*
     * A file that was not yet watched may have changed since the job read it. In that case, drop
     * the result, and let the next poll compile again.
     */
    if (!reloader->has_new_files)
        fputs(shaderd_result_messages(result), stderr);
    if (reloader->has_new_files || shaderd_result_status(result) != SHADERD_OK) {
        shaderd_result_free(result);
        return false;
    }
    shaderd_result_free(reloader->current);
    reloader->current = result;
    *code = shaderd_result_code(result);
    *size = shaderd_result_size(result);
    return true;
}
