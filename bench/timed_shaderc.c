/*
 * A libshaderc whose compile is a timed wait, for simulating many helpers on a few cores. Its
 * module has the form and the size of a real one, and is a function of the source and the defines.
 *
 *   -DWAIT_MS=N                 how long a compile takes
 *   -DGATE=FILE                 the compile makes this file, and waits until it is removed
 *   $TIMED_SHADERC_WAIT_MS      the wait for one helper; it beats the define
 *   $TIMED_SHADERC_SOUND_COUNT  how many of a worker's modules are right; the rest are wrong
 *   $TIMED_SHADERC_GATE         a gate for the first compile of each of one helper's workers
 */
#include <shaderc/shaderc.h>
#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

enum { BODY_WORDS = 8000, MODULE_WORDS = BODY_WORDS + 16 };

struct shaderc_compile_options {
    uint32_t hash;
    long wait_ms;
    char gate[FILENAME_MAX];
};

struct shaderc_compilation_result {
    uint32_t words[MODULE_WORDS];
};

/*
 * C++'s operator new, which the worker replaces to zero-fill the compiler's heap. The worker
 * refuses a library that never calls the replacement, so this one calls it once.
 */
void *operator_new(size_t size) __asm__("_Znwm");

static uint32_t mix(uint32_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 16777619U;
    return hash;
}

static long variable_or(const char *name, long fallback)
{
    const char *value = getenv(name);
    return value != NULL ? strtol(value, NULL, 10) : fallback;
}

static void sleep_ms(long duration)
{
    thrd_sleep(&(struct timespec){duration / 1000, duration % 1000 * 1000000}, NULL);
}

/* Lets a test act while it knows that a compile is under way. `gate` may be null or empty. */
static void wait_at_gate(const char *gate)
{
    for (FILE *file = gate != NULL && gate[0] != '\0' ? fopen(gate, "w") : NULL; file != NULL;
         file = fopen(gate, "r")) {
        fclose(file);
        sleep_ms(10);
    }
}

shaderc_compiler_t shaderc_compiler_initialize(void)
{
    return operator_new(1);
}

shaderc_compile_options_t shaderc_compile_options_initialize(void)
{
    return calloc(1, sizeof(struct shaderc_compile_options));
}

void shaderc_compile_options_release(shaderc_compile_options_t options)
{
    free(options);
}

static bool is_named(const char *name, size_t length, const char *wanted)
{
    return length == strlen(wanted) && memcmp(name, wanted, length) == 0;
}

void shaderc_compile_options_add_macro_definition(shaderc_compile_options_t options,
                                                  const char *name, size_t name_length,
                                                  const char *value, size_t value_length)
{
    options->hash = mix(mix(options->hash, name, name_length), value, value_length);
    if (is_named(name, name_length, "WAIT_MS"))
        options->wait_ms = strtol(value, NULL, 10);
    if (is_named(name, name_length, "GATE"))
        snprintf(options->gate, sizeof options->gate, "%.*s", (int)value_length, value);
}

shaderc_compilation_result_t
shaderc_compile_into_spv(shaderc_compiler_t compiler, const char *source_text,
                         size_t source_text_size, shaderc_shader_kind shader_kind,
                         const char *input_file_name, const char *entry_point_name,
                         shaderc_compile_options_t additional_options)
{
    (void)compiler, (void)shader_kind, (void)input_file_name, (void)entry_point_name;
    static long count;
    if (count == 0)
        wait_at_gate(getenv("TIMED_SHADERC_GATE"));
    wait_at_gate(additional_options->gate);
    sleep_ms(variable_or("TIMED_SHADERC_WAIT_MS", additional_options->wait_ms));

    shaderc_compilation_result_t result = calloc(1, sizeof *result);
    if (result == NULL)
        return NULL;
    static const uint32_t start[] = {SpvMagicNumber,
                                     0x10000,
                                     0,
                                     4,
                                     0,
                                     4 << 16 | SpvOpEntryPoint,
                                     SpvExecutionModelGLCompute,
                                     1,
                                     'm',
                                     5 << 16 | SpvOpFunction,
                                     2,
                                     1,
                                     0,
                                     3,
                                     (BODY_WORDS + 1) << 16 | SpvOpNop};
    memcpy(result->words, start, sizeof start);
    uint32_t state = mix(additional_options->hash, source_text, source_text_size);
    count++;
    state += count > variable_or("TIMED_SHADERC_SOUND_COUNT", count);
    for (size_t i = 0; i < BODY_WORDS; i++, state = state * 1664525U + 1013904223U)
        result->words[sizeof start / sizeof *start + i] = i % 4 == 0 ? state >> 16 : i % 16;
    result->words[MODULE_WORDS - 1] = 1 << 16 | SpvOpFunctionEnd;
    return result;
}

const char *shaderc_result_get_bytes(shaderc_compilation_result_t result)
{
    return (const char *)result->words;
}

size_t shaderc_result_get_length(shaderc_compilation_result_t result)
{
    return sizeof result->words;
}

const char *shaderc_result_get_error_message(shaderc_compilation_result_t result)
{
    (void)result;
    return "";
}

void shaderc_result_release(shaderc_compilation_result_t result)
{
    free(result);
}

/*
 * The linker makes every libshaderc function that is not defined above an alias of this one. To
 * their callers, 0 means success, or no warnings.
 */
size_t timed_shaderc_nothing(void);
size_t timed_shaderc_nothing(void)
{
    return 0;
}
