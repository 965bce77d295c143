/*
 * reload SHADER [FLAG...]: compiles one shader without blocking, and lists the files to watch. This
 * example is for an engine without a manifest. An engine with one should copy reloader.c.
 */
#include <shaderd.h>

#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

/* Stands for the rest of the engine, which goes on while the shader compiles. */
static void draw_frame(void)
{
    thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("Usage: reload SHADER [FLAG...]\n", stderr);
        return EXIT_FAILURE;
    }
    shaderd_session *session = shaderd_session_open();
    shaderd_request *request = shaderd_request_new_file(argv[1]);
    for (int i = 2; i < argc; i++)
        shaderd_request_add_flag(request, argv[i]);

    shaderd_job *job = shaderd_submit(session, request);
    shaderd_result *result = NULL;
    while ((result = shaderd_job_poll(job)) == NULL)
        draw_frame();

    const bool is_ok = shaderd_result_status(result) == SHADERD_OK;
    fputs(shaderd_result_messages(result), stderr);
    if (is_ok)
        printf("%zu bytes of SPIR-V, %s\n", shaderd_result_size(result),
               shaderd_result_was_cached(result) ? "cached" : "compiled");
    for (size_t i = 0; shaderd_result_input(result, i) != NULL; i++)
        printf("watch %s\n", shaderd_result_input(result, i));
    /* After a failure, also watch the paths at which a missing header could be created. */
    for (size_t i = 0; shaderd_result_searched_path(result, i) != NULL; i++)
        printf("watch %s\n", shaderd_result_searched_path(result, i));

    shaderd_result_free(result);
    shaderd_request_free(request);
    shaderd_session_close(session);
    return is_ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
