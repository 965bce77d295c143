/*
 * A small glslc, made of the real libshaderc, that a fork server finds hard to serve. It takes the
 * commands that shaderd gives a glslc, for vertex shaders. These make it odd:
 *
 *   a file name that has "own-allocator"   operator new does not call malloc()
 *   -DFORKED_WRONG, _NOISY, _CRASH, _MUTE, _HANG
 *                                          what it does only as a fork server's child
 *   -DALWAYS_NEGATES                       it changes the module, though no source reads it
 *   -DREADS_FREED                          it reads freed memory, as glslang 12 does with -gVS
 *   -DSHOW_STATE                           it prints what a process inherits from its caller
 */
#include <errno.h>
#include <shaderc/shaderc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#if __SIZEOF_SIZE_T__ == 8
#define SIZE_T "m"
#else
#define SIZE_T "j"
#endif

void *new_object(size_t size) __asm__("_Znw" SIZE_T);
void delete_object(void *block) __asm__("_ZdlPv");
void delete_object_sized(void *block, size_t size) __asm__("_ZdlPv" SIZE_T);

static _Alignas(16) char own_heap[128 << 20];
static size_t own_heap_used;
static pid_t loaded_as;

void *new_object(size_t size)
{
    if (strstr(program_invocation_short_name, "own-allocator") == NULL)
        return malloc(size);
    own_heap_used += (size | 15) + 1;
    return &own_heap[sizeof own_heap - own_heap_used];
}

void delete_object(void *block)
{
    if (own_heap_used == 0)
        free(block);
}

void delete_object_sized(void *block, size_t size)
{
    (void)size;
    delete_object(block);
}

__attribute__((constructor)) static void note_process(void)
{
    loaded_as = getpid();
}

/* Like glslc, it opens the header with fopen(). It finds none. */
static shaderc_include_result *include(void *unused, const char *name, int type, const char *from,
                                       size_t depth)
{
    (void)unused, (void)type, (void)from, (void)depth;
    static shaderc_include_result missing = {"", 0, "no headers", sizeof "no headers" - 1, NULL};
    FILE *file = fopen(name, "r");
    if (file != NULL)
        fclose(file);
    return &missing;
}

static void release_include(void *unused, shaderc_include_result *result)
{
    (void)unused, (void)result;
}

static void show_state(void)
{
    char folder[4096];
    struct rlimit stack;
    getrlimit(RLIMIT_STACK, &stack);
    fprintf(stderr, "%s %03o %llu %s\n", getcwd(folder, sizeof folder), umask(0),
            (unsigned long long)stack.rlim_cur, getenv("SHOWN"));
}

static void read_freed_memory(void)
{
    char *volatile block = calloc(64, 1);
    free(block);
    if (block[32] != 0) /* NOLINT(clang-analyzer-unix.Malloc) */
        abort();
}

static void take_define(shaderc_compile_options_t options, const char *define)
{
    const bool is_forked = getpid() != loaded_as;
    if (is_forked && strcmp(define, "FORKED_NOISY") == 0)
        fputs("noise\n", stderr);
    if (is_forked && strcmp(define, "FORKED_CRASH") == 0)
        abort();
    if (is_forked && strcmp(define, "FORKED_MUTE") == 0)
        exit(EXIT_SUCCESS);
    if (is_forked && strcmp(define, "FORKED_HANG") == 0)
        pause();
    if ((is_forked && strcmp(define, "FORKED_WRONG") == 0) || strcmp(define, "ALWAYS_NEGATES") == 0)
        define = "float=-float";
    if (strcmp(define, "READS_FREED") == 0)
        read_freed_memory();
    if (strcmp(define, "SHOW_STATE") == 0)
        show_state();
    const size_t length = strcspn(define, "=");
    const char *value = define + length + (define[length] == '=');
    shaderc_compile_options_add_macro_definition(options, define, length, value, strlen(value));
}

static int compile(const char *name, shaderc_compile_options_t options, const char *output,
                   const char *depfile)
{
    static char source[1 << 16];
    FILE *file = strcmp(name, "-") == 0 ? stdin : fopen(name, "r");
    const size_t size = file != NULL ? fread(source, 1, sizeof source, file) : 0;
    shaderc_compilation_result_t result = shaderc_compile_into_spv(
        shaderc_compiler_initialize(), source, size, shaderc_vertex_shader, name, "main", options);
    fputs(shaderc_result_get_error_message(result), stderr);
    if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success)
        return EXIT_FAILURE;
    if (depfile != NULL && (file = fopen(depfile, "w")) != NULL)
        fprintf(file, "%s: %s\n", output, name);
    if ((file = fopen(output, "w")) == NULL)
        return fputs("glslc: error: cannot write the output\n", stderr), EXIT_FAILURE;
    fwrite(shaderc_result_get_bytes(result), 1, shaderc_result_get_length(result), file);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_include_callbacks(options, include, release_include, NULL);
    const char *input = "-";
    const char *output = "a.spv";
    const char *depfile = NULL;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "-o") == 0)
            output = argv[++i];
        else if (strcmp(argv[i], "-MF") == 0)
            depfile = argv[++i];
        else if (strncmp(argv[i], "-D", 2) == 0)
            take_define(options, argv[i] + 2);
        else if (argv[i][0] != '-')
            input = argv[i];
    }
    return compile(input, options, output, depfile);
}
