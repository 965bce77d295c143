/*
 * One rule for a whole build, which Make, Ninja and CMake all read alike.
 *
 * They share no way to escape most punctuation. So a prerequisite whose path has any is named
 * through a symbolic link with a plain name, in the folder DEPFILE.links.
 */
#pragma once

#include "client/exec/setup.h"
#include "proto/base/table.h"

/* A zero-filled struct is empty. */
struct depfile {
    struct arena arena;
    struct table seen;
    struct strings targets;
    struct strings prerequisites;
    const char
        *base_folder;    /* where the reader starts relative paths; null for the working folder */
    bool is_for_cmake;   /* which reads the escapes of # $ and : but does not pass them on */
    bool is_for_msbuild; /* which takes a folder for a missing file */
};

void depfile_close(struct depfile *depfile);

void depfile_add_target(struct depfile *depfile, const char *path);
void depfile_add(struct depfile *depfile, const char *path);

/* Adds the files that hold the compiler, and their folders: an upgrade may set old file times. */
void depfile_add_toolchain(struct depfile *depfile, const struct setup *setup);

/* Leaves a file that is right as it is. Returns 0 or an errno value. */
int depfile_write(struct depfile *depfile, const char *path);
