/* The running process. */
#pragma once

#include "proto/platform/file.h"

/* Sets a client program up, so that a failed write or a child's end is never missed. */
void self_init_client(void);

uint32_t self_id(void);

/* The name that it was started by, as path_program_name() gives it. */
const char *self_name(void);

/* The file of the program, and of the library that holds this code. Null if it cannot be found. */
const char *self_program_path(struct arena *arena);
const char *self_library_path(struct arena *arena);

/* Which file the program was started from, even if that has been replaced since. */
struct file_id self_program_id(struct arena *arena);

/* As getenv(), but in UTF-8 on every system. */
const char *self_variable(const char *name);

/* Every variable, as NAME=VALUE. */
struct strings self_environment(struct arena *arena);

/* Makes `bytes` the standard input that a program in this one's place will read. */
bool self_set_input(struct slice bytes);

/* Lets a library tell that the process it is in has been copied, along with all its handles. */
struct copy_watch *copy_watch_open(void);
bool copy_watch_check(struct copy_watch *watch); /* true in a copy, once */
void copy_watch_close(struct copy_watch *watch);
