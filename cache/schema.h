/* Creates, migrates and checks the database's tables. docs/formats.md describes the format. */
#pragma once

#include "cache/db.h"

enum schema_status { SCHEMA_READY, SCHEMA_NEWER, SCHEMA_DAMAGED, SCHEMA_UNAVAILABLE };

/* Creates or migrates the tables, and sets up the connection for writing. */
enum schema_status schema_prepare(struct db *db);

/* Sets `db->error` to SQLITE_CORRUPT if a table or an index is missing or altered. */
void schema_check(struct db *db);

/*
 * If `db->error` is the generic SQLITE_ERROR, which has many causes, runs schema_check() to find
 * out whether the database is damaged.
 */
void schema_diagnose(struct db *db);
