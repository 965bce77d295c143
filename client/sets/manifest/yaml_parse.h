/* Turns a YAML file's text into nodes. */
#pragma once

#include "client/sets/manifest/document.h"

/*
 * Adds a file to the document, and returns the file's root. The root is a null scalar if the file
 * is empty or not valid.
 */
const struct node *yaml_parse_file(struct document *document, const char *path, struct slice text);
