/*
 * shaderd-slang-worker: keeps a Slang compiler resident. Nearly all of a short slangc run goes into
 * creating the global session, which holds the built-in modules. The worker creates that session
 * once.
 *
 * Jobs cannot affect each other. Each job has its own struct slang_compile, which holds all that
 * the job's sources declare, and the client sends no option that changes the global session.
 */
#include "daemon/worker/loading.h"
#include "daemon/worker/serve.h"
#include "daemon/worker/slang/compile.h"
#include "proto/platform/clock.h"

/* This is the value that slangc passes. */
enum { OLDEST_LANGUAGE_VERSION = 2025 };

static struct slang_api api;
static struct slang_session *session;
/* The CPU time that each run of slangc spends before it compiles. */
static uint64_t start_up_cpu_us;

static void find_functions(struct library *library)
{
#define FIND(member, name) api.member = (__typeof__(api.member))loading_find(library, name, true)
    FIND(create_session, "slang_createGlobalSession2");
    FIND(destroy_session, "spDestroySession");
    FIND(create_compile, "spCreateCompileRequest");
    FIND(destroy_compile, "spDestroyCompileRequest");
    FIND(set_file_system, "spSetFileSystem");
    FIND(set_writer, "spSetWriter");
    FIND(add_search_path, "spAddSearchPath");
    FIND(parse_arguments, "spProcessCommandLineArguments");
    FIND(compile, "spCompile");
    /* This function has a C++ name, which MSVC mangles differently from other compilers. */
    const char *microsoft_name = "?spSetCommandLineCompilerMode@@YAXPEAUICompileRequest@slang@@@Z";
    FIND(act_as_slangc, loading_find(library, microsoft_name, false) != NULL
                            ? microsoft_name
                            : "_Z28spSetCommandLineCompilerModePN5slang15ICompileRequestE");
#undef FIND
}

static void create_session(void)
{
    const struct slang_session_options options = {.size = sizeof options,
                                                  .oldest_language_version =
                                                      OLDEST_LANGUAGE_VERSION,
                                                  .enables_glsl = true};
    if (api.create_session(&options, &session) < SLANG_OK)
        loading_give_up("the library", " cannot create a global session");
    if (start_up_cpu_us == 0)
        start_up_cpu_us = clock_cpu_us();
}

static struct result compile(struct arena *arena, const struct request *request)
{
    const char *refusal = slang_compile_refusal(request);
    if (refusal != NULL)
        return (struct result){.outcome = OUTCOME_UNSUPPORTED, .cause = refusal};
    if (session == NULL)
        create_session();
    const uint64_t before_us = clock_cpu_us();
    bool is_session_damaged = false;
    struct result result = slang_compile(&api, session, arena, request, &is_session_damaged);
    result.plain_us = start_up_cpu_us + clock_cpu_us() - before_us;
    if (is_session_damaged) {
        api.destroy_session(session);
        session = NULL;
    }
    return result;
}

int main(int argc, char **argv)
{
    serve_start(argc, argv);
    find_functions(loading_open_compiler(argc, argv));
    return serve_jobs(compile);
}
