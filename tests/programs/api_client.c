/*
 * Compiles one request through the C API, for the end-to-end tests to compare with other ways.
 * The module and any other files go to standard output, and the exit status is the result's. Each
 * argument is a step:
 *
 *   set=NAME=VALUE    changes a setting
 *   option=OPTION     adds an option for the manifest
 *   open=PATH         opens a manifest
 *   list              prints its variants and its inputs, or its error, and exits
 *   axis=NAME=LABEL   adds an axis for a later id=
 *   name=, id=, file= make the request
 *   compiler=, flag=  change the request
 */
#include "shaderd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WORDS = 32, POLL_INTERVAL_US = 1000 };

struct words {
    const char *items[MAX_WORDS + 1];
    size_t count;
};

struct client {
    shaderd_session *session;
    shaderd_manifest *manifest;
    shaderd_request *request;
    struct words options;
    struct words axes;
};

static void add_word(struct words *words, const char *word)
{
    if (words->count == MAX_WORDS)
        abort();
    words->items[words->count++] = word;
}

/* Cuts `text` at its first equals sign, and returns what follows that sign. */
static char *split(char *text)
{
    char *rest = text + strcspn(text, "=");
    if (*rest != '\0')
        *rest++ = '\0';
    return rest;
}

static void print_list(const shaderd_manifest *manifest)
{
    if (shaderd_manifest_error(manifest) != NULL)
        printf("error %s\n", shaderd_manifest_error(manifest));
    for (size_t i = 0; shaderd_manifest_variant(manifest, i) != NULL; i++)
        printf("variant %s\n", shaderd_manifest_variant(manifest, i));
    for (size_t i = 0; shaderd_manifest_input(manifest, i) != NULL; i++)
        printf("input %s\n", shaderd_manifest_input(manifest, i));
}

static void take_step(struct client *client, char *step)
{
    char *value = split(step);
    if (strcmp(step, "set") == 0) {
        if (shaderd_session_set(client->session, value, split(value)) != NULL)
            abort();
    } else if (strcmp(step, "option") == 0) {
        add_word(&client->options, value);
    } else if (strcmp(step, "open") == 0) {
        client->manifest = shaderd_manifest_open(client->session, value, client->options.items);
    } else if (strcmp(step, "list") == 0) {
        print_list(client->manifest);
    } else if (strcmp(step, "axis") == 0) {
        add_word(&client->axes, value);
        add_word(&client->axes, split(value));
    } else if (strcmp(step, "name") == 0) {
        client->request = shaderd_manifest_request(client->manifest, value, NULL);
    } else if (strcmp(step, "id") == 0) {
        client->request = shaderd_manifest_request(client->manifest, value, client->axes.items);
    } else if (strcmp(step, "file") == 0) {
        client->request = shaderd_request_new_file(value);
    } else if (strcmp(step, "compiler") == 0) {
        shaderd_request_set_compiler(client->request, value);
    } else if (strcmp(step, "flag") == 0) {
        shaderd_request_add_flag(client->request, value);
    } else {
        abort();
    }
}

/* The request is freed before its job ends, as the API allows. */
static int compile(const struct client *client)
{
    shaderd_job *job = shaderd_submit(client->session, client->request);
    shaderd_request_free(client->request);
    shaderd_result *result = NULL;
    while ((result = shaderd_job_poll(job)) == NULL)
        usleep(POLL_INTERVAL_US);
    const shaderd_status status = shaderd_result_status(result);
    if (status == SHADERD_OK)
        fwrite(shaderd_result_code(result), 1, shaderd_result_size(result), stdout);
    for (size_t i = 0; shaderd_result_file_name(result, i) != NULL; i++) {
        printf("\nfile %s\n", shaderd_result_file_name(result, i));
        fwrite(shaderd_result_file_data(result, i), 1, shaderd_result_file_size(result, i), stdout);
    }
    fprintf(stderr, "%s%s", shaderd_result_was_cached(result) ? "cached\n" : "",
            shaderd_result_messages(result));
    shaderd_result_free(result);
    return (int)status;
}

int main(int argc, char **argv)
{
    struct client client = {.session = shaderd_session_open()};
    for (int i = 1; i < argc; i++)
        take_step(&client, argv[i]);
    shaderd_manifest_close(client.manifest);
    const int status = client.request != NULL ? compile(&client) : EXIT_SUCCESS;
    shaderd_session_close(client.session);
    return status;
}
