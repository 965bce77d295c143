#include "daemon/toolchain/identity.h"

#include "build_config.h"
#include "cache/sha256.h"
#include "daemon/fork_server/server_process.h"
#include "daemon/toolchain/library_digests.h"
#include "daemon/toolchain/linkage.h"
#include "daemon/toolchain/loaded_libraries.h"
#include "daemon/toolchain/symbols.h"
#include "proto/base/path.h"
#include "proto/message.h"
#include "proto/platform/process.h"
#include "proto/program/programs.h"

#include <string.h>

enum { MAX_CODE_SIZE = 1 << 30, TRIAL_TIMEOUT_MS = 30000 };

/* What add_file() found in one file of a toolchain. */
struct findings {
    bool is_code;
    bool holds_compiler; /* the compiler's own code is in this file */
    bool is_compiler;
    const char *interpreter;
};

static void watch(struct identity *identity, const char *path)
{
    for (size_t i = 0; i < identity->watches.count; i++) {
        if (text_equal(identity->watches.items[i].path, path))
            return;
    }
    VEC_PUSH(&identity->arena, &identity->watches, (struct watch){path, stamp_of_path(path)});
}

static bool has_mark_of(struct slice executable, enum dialect dialect)
{
    return slice_contains(executable, slice_of(dialect_rules(dialect)->executable_mark));
}

/*
 * Finds the executable's dialect by searching its bytes for each dialect's `executable_mark`.
 * Returns false if none is found. The program's name is considered first, because a statically
 * linked program may also contain another tool's mark.
 */
static bool find_dialect(const char *path, struct slice executable, enum dialect *found)
{
    const enum dialect named = dialect_of_program(path);
    if (dialect_rules(named)->lists_candidates) {
        *found = named;
        return has_mark_of(executable, named);
    }
    for (enum dialect dialect = 0; dialect < DIALECT_COUNT; dialect++) {
        if (has_mark_of(executable, dialect)) {
            *found = dialect;
            return true;
        }
    }
    return false;
}

static void add_digest(struct identity *identity, const char *path, struct sha256 digest)
{
    const struct code_file file = {path, hash_hex(&identity->arena, SLICE_OVER(digest))};
    VEC_PUSH(&identity->arena, &identity->files, file);
}

static struct findings add_file(struct identity *identity, const char *path)
{
    struct arena scratch = {0};
    struct slice bytes;
    struct findings findings = {0};
    watch(identity, path);
    if (stamp_kind(stamp_of_path(path)) == FILE_REGULAR &&
        file_read(&scratch, path, MAX_CODE_SIZE, &bytes) == 0) {
        add_digest(identity, path, sha256_of(bytes));
        findings = (struct findings){
            .is_code = linkage_is_code(bytes),
            .interpreter = linkage_interpreter(&identity->arena, bytes),
        };
        if (identity->files.count == 1)
            findings.is_compiler = find_dialect(path, bytes, &identity->dialect);
        findings.holds_compiler =
            slice_contains(bytes, slice_of(dialect_rules(identity->dialect)->code_mark));
    } else {
        identity->is_provisional = true;
    }
    arena_close(&scratch);
    return findings;
}

/*
 * Watches the paths at which a new library would shadow one of `libraries`, by having the same name
 * in a folder that is searched earlier.
 */
static void watch_for_shadows(struct identity *identity, const struct strings *libraries,
                              const char *real_path, const char *library_path)
{
    struct arena *arena = &identity->arena;
    struct strings folders = {0};
    struct slice rest = slice_of(library_path != NULL ? library_path : "");
    for (struct slice folder; slice_split(&rest, path_rules.list_separator, &folder);)
        VEC_PUSH(arena, &folders, arena_copy(arena, folder).data);
    for (const char *const *folder = loaded_libraries_usual_folders; *folder != NULL; folder++)
        VEC_PUSH(arena, &folders, path_resolve(arena, path_folder(arena, real_path), *folder));
    for (size_t i = 0; i < folders.count; i++) {
        for (size_t j = 0; j < libraries->count; j++)
            watch(identity, path_resolve(arena, folders.items[i], path_name(libraries->items[j])));
    }
    for (const char *const *file = linkage_system_files; *file != NULL; file++)
        watch(identity, *file);
}

/*
 * Adds the libraries that the identity's first file loads, and returns false if they cannot all be
 * found and read. If `*code` is null, sets it to the path of the library that holds the compiler's
 * own code, if there is one.
 */
static bool add_libraries(struct identity *identity, const char *interpreter,
                          const char *library_path, const char **code)
{
    struct arena *arena = &identity->arena;
    struct strings libraries = {0};
    struct strings loaded = {0};
    const char *real_path = file_real_path(arena, identity->files.items[0].path);
    if (real_path != NULL)
        loaded = loaded_libraries_names(arena, identity->dialect, real_path);
    if (real_path == NULL ||
        !linkage_list(arena, interpreter, real_path, library_path, &loaded, &libraries)) {
        identity->is_provisional = true;
        return false;
    }
    for (size_t i = 0; i < libraries.count; i++)
        watch(identity, libraries.items[i]);
    const struct library_digest *digests = library_digests_take(
        arena, &libraries, *code == NULL ? dialect_rules(identity->dialect)->code_mark : NULL);
    for (size_t i = 0; i < libraries.count; i++) {
        if (digests[i].was_read)
            add_digest(identity, libraries.items[i], digests[i].sha256);
        identity->is_provisional |= !digests[i].was_read;
        if (*code == NULL && digests[i].holds_mark)
            *code = libraries.items[i];
    }
    /*
     * Also watch for the libraries that the compiler opens at run time, because one that is missing
     * now may be installed later.
     */
    strings_extend(arena, &libraries, &loaded);
    watch_for_shadows(identity, &libraries, real_path, library_path);
    return !identity->is_provisional;
}

static void derive_id(struct identity *identity)
{
    struct buf digests = {0};
    for (size_t i = 0; i < identity->files.count; i++)
        buf_puts(&digests, identity->files.items[i].sha256);
    buf_puts(&digests, linkage_architecture);
    const struct sha256 id = sha256_of(buf_slice(&digests));
    identity->id = hash_hex(&identity->arena, SLICE_OVER(id));
    buf_close(&digests);
}

/*
 * Returns how to start `program` as a worker. Its arguments are BUILD_NAME, and then `library`
 * unless that is null.
 */
static struct worker_kind worker_for(struct arena *arena, enum program program, const char *library)
{
    struct worker_kind kind = {.serial = hash_of(SLICE_OVER(program))};
    VEC_PUSH(arena, &kind.arguments, programs_find(arena, NULL, program));
    VEC_PUSH(arena, &kind.arguments, BUILD_NAME);
    if (library != NULL)
        VEC_PUSH(arena, &kind.arguments, library);
    return kind;
}

struct worker_kind identity_builtin_worker(struct arena *arena)
{
    return BUILTIN_LIBRARY[0] != '\0' ? worker_for(arena, PROGRAM_LOADER, BUILTIN_LIBRARY)
                                      : worker_for(arena, PROGRAM_BUILTIN, NULL);
}

struct worker_kind identity_validator_worker(struct arena *arena)
{
    return worker_for(arena, PROGRAM_VALIDATOR, NULL);
}

/* Returns the paths of the toolchain's files from `first` on. */
static struct strings paths_from(struct identity *identity, size_t first)
{
    struct strings paths = {0};
    for (size_t i = first; i < identity->files.count; i++)
        VEC_PUSH(&identity->arena, &paths, identity->files.items[i].path);
    return paths;
}

/*
 * Returns `worker` with `files`, the files that it loads, appended to its arguments. Its serial is
 * computed from their stamps, so that a worker is not reused once a file has changed.
 */
static struct worker_kind loading_worker(struct arena *arena, struct worker_kind worker,
                                         struct strings files, const char *library_path)
{
    struct buf stamps = {0};
    if (library_path != NULL) {
        worker.variable = arena_printf(arena, "%s=%s", path_rules.library_variable, library_path);
        buf_puts(&stamps, library_path);
    }
    for (size_t i = 0; i < files.count; i++) {
        const struct stamp stamp = stamp_of_path(files.items[i]);
        buf_append(&stamps, SLICE_OVER(stamp));
    }
    strings_extend(arena, &worker.arguments, &files);
    worker.serial = hash_of(buf_slice(&stamps));
    buf_close(&stamps);
    return worker;
}

/*
 * Gives the toolchain a worker that loads the library `code`. No trial worker is started here,
 * because that costs as much as a compile. The worker's results are checked against the
 * executable's later.
 */
static void add_checked_worker(struct identity *identity, const char *code,
                               const struct toolchain_ref *toolchain)
{
    const struct dialect_worker *rules = dialect_rules(identity->dialect)->worker;
    if (!toolchain->allows_residence) {
        identity->limitation = "SHADERD_RESIDENT is off";
    } else if (code == identity->files.items[0].path) {
        identity->limitation = "its code is in its executable, so a worker has no library to load";
    } else {
        identity->has_checked_worker = true;
        identity->worker =
            loading_worker(&identity->arena, worker_for(&identity->arena, rules->program, code),
                           paths_from(identity, 0), toolchain->library_path);
        identity->worker.usual_bytes = rules->usual_bytes;
    }
}

/*
 * Starts a trial worker that loads the toolchain's files from the index `first` on. If that
 * succeeds, sets the mode to MODE_RESIDENT.
 */
static void try_loader(struct identity *identity, size_t first, const char *library_path)
{
    struct arena *arena = &identity->arena;
    const struct worker_kind worker = loading_worker(arena, worker_for(arena, PROGRAM_LOADER, NULL),
                                                     paths_from(identity, first), library_path);
    struct process_end end = {0};
    const struct process_spec spec = {.arguments = worker.arguments,
                                      .environment =
                                          strings_over(&worker.variable, worker.variable != NULL),
                                      .input = &SLICE("")};
    const int error = process_run(arena, &spec, TRIAL_TIMEOUT_MS, &end);
    if (error == 0 && end.crash == 0 && end.status == 0) {
        identity->mode = MODE_RESIDENT;
        identity->worker = worker;
        return;
    }
    identity->is_provisional = end.status != WORKER_EXIT_CANNOT_START;
    identity->limitation =
        arena_printf(arena, "its library cannot be loaded: %.*s",
                     SLICE_FORMAT(error != 0 ? slice_of(strerror(error)) : slice_trim(end.errors)));
}

static const char *own_interpreter(struct arena *arena)
{
    struct arena scratch = {0};
    struct slice bytes = SLICE("");
    file_read(&scratch, programs_find(&scratch, NULL, PROGRAM_DAEMON), MAX_CODE_SIZE, &bytes);
    const char *interpreter = linkage_interpreter(arena, bytes);
    arena_close(&scratch);
    return interpreter;
}

static void identify_library(struct identity *identity, const char *path, const char *library_path)
{
    const char *interpreter = own_interpreter(&identity->arena);
    const char *code = path;
    identity->mode = MODE_UNUSABLE;
    const bool is_code = add_file(identity, path).is_code;
    identity->dialect = DIALECT_GLSLC;
    if (!is_code) {
        identity->limitation = "it is missing, or is not a shared library";
    } else if (interpreter == NULL || !add_libraries(identity, interpreter, library_path, &code)) {
        identity->limitation = "a library that it needs cannot be found";
    } else {
        derive_id(identity);
        try_loader(identity, 0, library_path);
    }
}

static bool is_libshaderc(const struct code_file *file)
{
    return text_after(path_name(file->path), "libshaderc") != NULL ||
           text_starts_any_case(path_name(file->path), "shaderc_shared");
}

static const char *why_no_fork_server(const struct toolchain_ref *toolchain, enum dialect dialect,
                                      const struct findings *program)
{
    if (!toolchain->allows_residence)
        return "SHADERD_RESIDENT is off";
    if (!table_command_exists(dialect))
        return "only a compiler that is built on glslang can have a fork server";
    if (program->interpreter == NULL)
        return "it is linked statically, so no library can be loaded into it";
    return server_process_why_unsupported();
}

static void identify_program(struct identity *identity, const char *path,
                             const struct toolchain_ref *toolchain)
{
    const char *library_path = toolchain->library_path;
    const struct findings program = add_file(identity, path);
    const char *code = program.holds_compiler ? path : NULL;
    identity->mode = MODE_OPAQUE;
    identity->limitation = "it is a script or a shim, so the compiler behind it cannot be known";
    if (!program.is_code || !program.is_compiler)
        return;
    if (program.interpreter != NULL &&
        !add_libraries(identity, program.interpreter, library_path, &code))
        identity->limitation = "its libraries cannot be listed";
    if (identity->is_provisional || code == NULL)
        return;

    derive_id(identity);
    identity->mode = MODE_EXTERNAL;
    identity->limitation = NULL;
    const struct dialect_rules *rules = dialect_rules(identity->dialect);
    if (rules->worker != NULL) {
        add_checked_worker(identity, code, toolchain);
        return;
    }
    if (rules->can_be_libshaderc && !program.holds_compiler && identity->files.count > 1 &&
        is_libshaderc(&identity->files.items[1]))
        try_loader(identity, 1, library_path);
    if (identity->mode == MODE_EXTERNAL) {
        identity->limitation = why_no_fork_server(toolchain, identity->dialect, &program);
        identity->can_fork = identity->limitation == NULL;
    }
}

/* Returns the libshaderc in the program's folder or in the "lib" folder beside it, or null. */
static const char *find_library_beside(struct identity *identity)
{
    struct arena *arena = &identity->arena;
    const char *program = file_real_path(arena, identity->files.items[0].path);
    const char *name = linkage_library_name(arena, "shaderc_shared");
    for (const char *const *folder = loaded_libraries_usual_folders;
         program != NULL && *folder != NULL; folder++) {
        const char *path = path_normalize(
            arena, arena_printf(arena, "%s/%s/%s", path_folder(arena, program), *folder, name));
        watch(identity, path);
        if (stamp_kind(stamp_of_path(path)) == FILE_REGULAR)
            return path;
    }
    return NULL;
}

/*
 * The Vulkan SDK's glslc has the compiler linked in statically, but the SDK also has a shared
 * libshaderc of the same release. Where there are no fork servers, a worker that loads this library
 * stands in for the executable. The library is not part of the identity, because the executable
 * still defines the correct result.
 */
static void add_worker_for_library_beside(struct identity *identity,
                                          const struct toolchain_ref *toolchain)
{
    if (identity->mode != MODE_EXTERNAL || !dialect_rules(identity->dialect)->can_be_libshaderc ||
        !toolchain->allows_residence || server_process_why_unsupported() == NULL)
        return;
    struct arena *arena = &identity->arena;
    const char *library = find_library_beside(identity);
    const char *interpreter = library != NULL ? own_interpreter(arena) : NULL;
    struct strings needed = {0};
    if (interpreter == NULL || !linkage_list(arena, interpreter, library, toolchain->library_path,
                                             &(struct strings){0}, &needed))
        return;
    struct strings files = {0};
    VEC_PUSH(arena, &files, library);
    strings_extend(arena, &files, &needed);
    for (size_t i = 0; i < needed.count; i++)
        watch(identity, needed.items[i]);
    identity->worker = loading_worker(arena, worker_for(arena, PROGRAM_LOADER, NULL), files,
                                      toolchain->library_path);
    identity->has_checked_worker = true;
    identity->limitation = NULL;
}

/*
 * Returns whether the toolchain is, byte for byte, the glslc from the same shaderc package that
 * shaderd's builtin toolchain was built from.
 */
static bool is_companion(const struct identity *identity)
{
    for (size_t i = 0; i < identity->files.count; i++) {
        const struct code_file *file = &identity->files.items[i];
        if ((i == 0 || is_libshaderc(file)) && strstr(COMPANION_SHA256S, file->sha256) == NULL)
            return false;
    }
    return identity->mode == MODE_EXTERNAL;
}

/*
 * Turns the identity into the builtin toolchain's. The watches are kept, because a change to those
 * files could change which toolchain is chosen.
 */
static void become_builtin(struct identity *identity, const char *chosen)
{
    identity->name = "builtin";
    identity->chosen = chosen;
    identity->limitation = NULL;
    identity->can_fork = false;
    identity->files.count = 0;
    if (BUILTIN_LIBRARY[0] != '\0') {
        identify_library(identity, BUILTIN_LIBRARY, NULL);
        return;
    }
    identity->mode = MODE_RESIDENT;
    identity->id = BUILTIN_ID;
    identity->worker = identity_builtin_worker(&identity->arena);
    const struct code_file file = {identity->worker.arguments.items[0], BUILTIN_ID};
    VEC_PUSH(&identity->arena, &identity->files, file);
}

/*
 * Returns whether the preloaded library at `path` may change the compiler. A relative name, or a
 * name with a token such as $LIB, is always assumed to change it, because only the client can find
 * that file.
 */
static bool preload_overrides(struct identity *identity, const char *path)
{
    struct arena scratch = {0};
    struct slice preload;
    bool overrides = path[0] != '/' || strchr(path, '$') != NULL;
    if (!overrides) {
        watch(identity, path);
        overrides = stamp_kind(stamp_of_path(path)) != FILE_REGULAR ||
                    file_read(&scratch, path, MAX_CODE_SIZE, &preload) != 0;
    }
    for (size_t i = 0; i < identity->files.count && !overrides; i++) {
        struct slice code;
        overrides = file_read(&scratch, identity->files.items[i].path, MAX_CODE_SIZE, &code) != 0 ||
                    symbols_may_override(preload, code);
    }
    arena_close(&scratch);
    return overrides;
}

static void consider_preloads(struct identity *identity, const char *preloads)
{
    for (const char *rest = preloads; *(rest += strspn(rest, ": ")) != '\0';) {
        const struct slice path =
            arena_copy(&identity->arena, (struct slice){rest, strcspn(rest, ": ")});
        rest += path.size;
        if (preload_overrides(identity, path.data)) {
            identity->is_overridden = true;
            identity->can_fork = false;
            identity->has_checked_worker = false;
            identity->mode = MODE_OPAQUE;
            identity->limitation = "LD_PRELOAD may change what it does";
            return;
        }
    }
}

void identity_init(struct identity *identity, const struct toolchain_ref *toolchain,
                   const char *preload)
{
    *identity = (struct identity){0};
    if (toolchain->choice == TOOLCHAIN_BUILTIN || toolchain->path == NULL) {
        become_builtin(identity, toolchain->choice == TOOLCHAIN_BUILTIN
                                     ? "it was named"
                                     : "there is no glslc on PATH");
        return;
    }
    const char *path = arena_text(&identity->arena, toolchain->path);
    identity->name = path;
    identity->chosen = toolchain->choice == TOOLCHAIN_AUTO
                           ? "it is the glslc in $VULKAN_SDK or on PATH"
                           : "it was named";
    if (toolchain_ref_is_library(toolchain))
        identify_library(identity, path, toolchain->library_path);
    else
        identify_program(identity, path, toolchain);
    identity->stamp = stamp_digest(identity->watches.items[0].stamp);
    if (preload != NULL && identity->id != NULL)
        consider_preloads(identity, preload);

    if (toolchain->choice == TOOLCHAIN_AUTO && is_companion(identity))
        become_builtin(identity, arena_printf(&identity->arena,
                                              "no worker can load %s, and it came with the shaderc "
                                              "that shaderd was built with",
                                              path));
    else if (toolchain->choice == TOOLCHAIN_AUTO)
        add_worker_for_library_beside(identity, toolchain);
}

void identity_close(struct identity *identity)
{
    arena_close(&identity->arena);
}

struct hash identity_stamps(const struct identity *identity)
{
    struct buf stamps = {0};
    for (size_t i = 0; i < identity->watches.count; i++)
        buf_append(&stamps, SLICE_OVER(identity->watches.items[i].stamp));
    const struct hash hash = hash_of(buf_slice(&stamps));
    buf_close(&stamps);
    return hash;
}

bool identity_is_current(const struct identity *identity)
{
    for (size_t i = 0; i < identity->watches.count; i++) {
        if (!stamp_equal(identity->watches.items[i].stamp,
                         stamp_of_path(identity->watches.items[i].path)))
            return false;
    }
    return true;
}
