/*
 * libshaderd: compiles shaders through the shaderd daemon, from files, memory or a manifest.
 *
 * Ownership. Whatever a _new or _open function returns, and every result, is the caller's, and is
 * released by the matching _free or _close, which accepts null. Strings and bytes that are passed
 * in are copied. Pointers that a result hands out last as long as that result.
 *
 * Threads. A session may be used by one thread at a time; give each thread its own. Requests and
 * results that no thread is changing may be read, and compiled, by any number of threads. The
 * environment must not change during a call.
 *
 * Failure. No function returns null unless it says so. A compile always gives a result: its output,
 * or a failure with a message, and never an empty success. Running out of memory ends the process.
 */
#ifndef SHADERD_H
#define SHADERD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(SHADERD_EXPORTS)
#define SHADERD_API __declspec(dllexport)
#elif defined(_WIN32)
#define SHADERD_API __declspec(dllimport)
#else
#define SHADERD_API __attribute__((visibility("default")))
#endif

typedef struct shaderd_session shaderd_session;
typedef struct shaderd_request shaderd_request;
typedef struct shaderd_result shaderd_result;
typedef struct shaderd_job shaderd_job;
typedef struct shaderd_manifest shaderd_manifest;

/* Later releases may add values. Treat every value other than SHADERD_OK as a failure. */
typedef enum shaderd_status {
    SHADERD_OK = 0,
    SHADERD_COMPILE_ERROR = 1,  /* the compiler rejected the source */
    SHADERD_INVALID_MODULE = 2, /* strict validation rejected the module */
    SHADERD_BAD_REQUEST = 3,    /* a flag or a setting is not valid, or the stage is not known */
    SHADERD_LIMIT = 4,          /* the limit on time, memory, include depth or size was exceeded */
    SHADERD_CRASH = 5,          /* the compiler crashed, and crashed again on a retry */
    SHADERD_SYSTEM_ERROR = 6    /* the source cannot be read, or no compiler can be started */
} shaderd_status;

SHADERD_API const char *shaderd_version(void);

/*
 * Opens a session, with the settings from the environment and the config file. The session connects
 * to the daemon only when it compiles.
 */
SHADERD_API shaderd_session *shaderd_session_open(void);
SHADERD_API void shaderd_session_close(shaderd_session *session);

/*
 * Overrides a setting, such as "SHADERD_VALIDATE". Returns null on success. Otherwise it changes
 * nothing and returns an error message, which lasts as long as the session. Before it changes the
 * setting, the call waits for the session's unfinished jobs.
 */
SHADERD_API const char *shaderd_session_set(shaderd_session *session, const char *name,
                                            const char *value);

/*
 * Returns a new request for a file, which each compile reads afresh. The file's extension gives the
 * stage.
 */
SHADERD_API shaderd_request *shaderd_request_new_file(const char *path);

/*
 * Returns a new request for source text in memory. `name` gives the stage, and the folder in which
 * includes are looked for.
 */
SHADERD_API shaderd_request *shaderd_request_new_text(const char *name, const char *text,
                                                      size_t size);

SHADERD_API void shaderd_request_free(shaderd_request *request);

/*
 * Names the kind of compiler, as a manifest does: "glslc", "glslang", "slang" or "dxc". Without
 * this call, the request uses the same kind as the session's toolchain, which by default is glslc.
 */
SHADERD_API void shaderd_request_set_compiler(shaderd_request *request, const char *name);

/*
 * Adds one of the compiler's arguments, such as "-O" or "-Ishaders". Arguments that name outputs
 * are not allowed.
 */
SHADERD_API void shaderd_request_add_flag(shaderd_request *request, const char *flag);

/* Defines a macro. If `value` is null, the macro is defined as empty. */
SHADERD_API void shaderd_request_define(shaderd_request *request, const char *name,
                                        const char *value);

/*
 * Supplies a header from memory. `path` must be spelled as the compiler spells it when it looks for
 * the include: FOLDER/NAME, or NAME.
 */
SHADERD_API void shaderd_request_add_header(shaderd_request *request, const char *path,
                                            const char *text, size_t size);

/*
 * Reads a manifest by running `shaderd-client build` with the session's settings. `options` is
 * null, or a null-terminated array of options for that command, such as "-DTRACE" or
 * "--disable=coopmat". The call blocks until the manifest has been read and its features have been
 * probed. The returned object never changes, needs no session, and may be used by any number of
 * threads. Its paths may be relative, so do not change the working folder while you use it.
 */
SHADERD_API shaderd_manifest *shaderd_manifest_open(shaderd_session *session, const char *path,
                                                    const char *const *options);
SHADERD_API void shaderd_manifest_close(shaderd_manifest *manifest);

/* Returns null if the manifest was read, and otherwise the cause with its file and line. */
SHADERD_API const char *shaderd_manifest_error(const shaderd_manifest *manifest);

/*
 * Returns one of the manifest's own files or of the folders that its globs searched, or null if
 * `index` is past the end. Open the manifest again when one of these inputs changes.
 */
SHADERD_API const char *shaderd_manifest_input(const shaderd_manifest *manifest, size_t index);

/* Returns the name of a variant, in the manifest's order, or null if `index` is past the end. */
SHADERD_API const char *shaderd_manifest_variant(const shaderd_manifest *manifest, size_t index);

/*
 * Returns a new request for one variant. The request uses the same cache entry as `shaderd-client
 * build` does, and also runs the variant's steps. If `axes` is null, `name` is the variant's name.
 * Otherwise `name` is a shader's id, and `axes` is a null-terminated array with a pair of strings
 * for each of that shader's axes: the axis's name and then a label. The pairs may be in any order.
 * If there is no such variant, or the manifest has an error, then compiling the request gives
 * SHADERD_BAD_REQUEST and the cause. The request may outlive the manifest.
 */
SHADERD_API shaderd_request *shaderd_manifest_request(const shaderd_manifest *manifest,
                                                      const char *name, const char *const *axes);

/* Compiles one request, and blocks until the result is ready. */
SHADERD_API shaderd_result *shaderd_compile(shaderd_session *session,
                                            const shaderd_request *request);

/*
 * Compiles `count` requests in parallel, and stores the result of requests[i] in results[i].
 * Returns how many failed.
 */
SHADERD_API size_t shaderd_compile_batch(shaderd_session *session, shaderd_request *const *requests,
                                         size_t count, shaderd_result **results);

/*
 * Reads the request's files and starts its compile, without waiting for it. The request may then be
 * freed. The job is released by the poll that returns its result, or by shaderd_job_cancel().
 *
 * A call on a job counts as a use of its session. Closing the session turns its unfinished jobs
 * into failures. While a session has unfinished jobs, its descriptors must stay open, and a forked
 * child must not use the session.
 */
SHADERD_API shaderd_job *shaderd_submit(shaderd_session *session, const shaderd_request *request);

/*
 * Returns the result and releases the job, or returns null if the result is not ready. The call
 * never waits for a compile. Poll often, say once a frame, because each poll also advances the
 * session's other jobs.
 */
SHADERD_API shaderd_result *shaderd_job_poll(shaderd_job *job);

/* Stops the compile, unless another request shares it, and releases the job. Accepts null. */
SHADERD_API void shaderd_job_cancel(shaderd_job *job);

SHADERD_API void shaderd_result_free(shaderd_result *result);
SHADERD_API shaderd_status shaderd_result_status(const shaderd_result *result);

/*
 * These functions return the module and its size in bytes, as vkCreateShaderModule() takes them.
 * They return null and 0 for a failure. If the flags name another target, such as DXIL or Metal,
 * the code is that target's bytes, followed by a NUL.
 */
SHADERD_API const uint32_t *shaderd_result_code(const shaderd_result *result);
SHADERD_API size_t shaderd_result_size(const shaderd_result *result);

/*
 * These functions describe the files that a manifest's steps made beside the module, such as
 * "blur.metal", in the order of those steps. A NUL follows each file's bytes. They return null or 0
 * if `index` is past the end. A failure has no files.
 */
SHADERD_API const char *shaderd_result_file_name(const shaderd_result *result, size_t index);
SHADERD_API const char *shaderd_result_file_data(const shaderd_result *result, size_t index);
SHADERD_API size_t shaderd_result_file_size(const shaderd_result *result, size_t index);

/* Returns the warnings, or why the compile failed. The text can be empty only for a success. */
SHADERD_API const char *shaderd_result_messages(const shaderd_result *result);

SHADERD_API bool shaderd_result_was_cached(const shaderd_result *result);

/*
 * Returns one of the files to watch for a reload: the source, and then each header that was read.
 * Returns null if `index` is past the end.
 */
SHADERD_API const char *shaderd_result_input(const shaderd_result *result, size_t index);

/*
 * Returns one of the further paths to watch after a failure. These are all the paths at which an
 * include was looked for, whether or not a file is there, and whatever #if the include is under.
 * Returns null if `index` is past the end. A success has no such paths.
 */
SHADERD_API const char *shaderd_result_searched_path(const shaderd_result *result, size_t index);

#ifdef __cplusplus
}
#endif

#endif
