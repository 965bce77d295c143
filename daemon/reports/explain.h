/*
 * Says why requests missed, by comparing each request's inputs with those of the previous compile
 * of the same shader variant (its "last build").
 */
#pragma once

#include "cache/entries.h"
#include "proto/program/json.h"

/* Appends the latest `limit` misses to `misses`, the latest first. */
void explain_misses(struct db *db, uint32_t limit, json_t *misses);
