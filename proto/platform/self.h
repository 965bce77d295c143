/* Describes and sets up the running process. */
#pragma once

#include "proto/platform/file.h"

/*
 * Sets up a client program's process. On POSIX this sets signal actions, so that no failed write
 * and no child's exit status is missed. On Windows it sets up the console and turns off error
 * dialogs.
 */
void self_init_client(void);

uint32_t self_id(void);

/* Returns the name that this process was started by, as path_program_name() gives it. */
const char *self_name(void);

/*
 * These functions return the path of the program, and of the library that holds this code. They
 * return null if the file cannot be found.
 */
const char *self_program_path(struct arena *arena);
const char *self_library_path(struct arena *arena);

/*
 * Returns the id of the file that the program was started from, even if that file has been replaced
 * since.
 */
struct file_id self_program_id(struct arena *arena);

/* Works like getenv(), but returns UTF-8 on every system. */
const char *self_variable(const char *name);

/* Returns every environment variable, as NAME=VALUE. */
struct strings self_environment(struct arena *arena);

/* Makes `bytes` the standard input of a program that later replaces this process. */
bool self_set_input(struct slice bytes);

/*
 * A copy watch lets a library detect that it now runs in a child of fork(), which shares all its
 * handles with the parent.
 */
struct copy_watch *copy_watch_open(void);
bool copy_watch_check(struct copy_watch *watch); /* true once, in the child, after each fork() */
void copy_watch_close(struct copy_watch *watch);
