/* The database's format. docs/formats.md describes it. */
#pragma once

#include "cache/db.h"

enum schema_status { SCHEMA_READY, SCHEMA_NEWER, SCHEMA_DAMAGED, SCHEMA_UNAVAILABLE };

/* Creates or migrates the tables, and sets up the connection for writing. */
enum schema_status schema_prepare(struct db *db);

/* Marks the connection as damaged if a table or an index is missing or altered. */
void schema_check(struct db *db);

/* After a plain SQLITE_ERROR, which has many causes, runs schema_check() to rule out damage. */
void schema_diagnose(struct db *db);
