/*
 * Writes a depfile with one rule for a whole build, in a form that Make, Ninja and CMake all read
 * alike. Those tools have no common way to escape most punctuation. If a prerequisite's path has
 * such punctuation, the depfile lists a symbolic link to it, with a plain name, in the folder
 * DEPFILE.links.
 */
#pragma once

#include "client/exec/setup.h"
#include "proto/base/table.h"

/* Collects the targets and prerequisites of the rule. Initialize it with zeros. */
struct depfile {
    struct arena arena;
    struct table seen;
    struct strings targets;
    struct strings prerequisites;
    /* The folder from which the build tool resolves relative paths; null for the working folder. */
    const char *base_folder;
    bool is_for_cmake;   /* CMake unescapes # $ and : but does not escape them again */
    bool is_for_msbuild; /* MSBuild treats a listed folder as a missing file */
};

void depfile_close(struct depfile *depfile);

void depfile_add_target(struct depfile *depfile, const char *path);
void depfile_add(struct depfile *depfile, const char *path);

/*
 * Adds the compiler's files as prerequisites. Also adds their folders, because an upgrade may
 * install files with old modification times, but still changes the folder's time.
 */
void depfile_add_toolchain(struct depfile *depfile, const struct setup *setup);

/* Writes the depfile, unless it already has the same content. Returns 0 or an errno value. */
int depfile_write(struct depfile *depfile, const char *path);
