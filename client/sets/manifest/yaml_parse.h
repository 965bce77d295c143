/* Turns a YAML file's text into nodes. */
#pragma once

#include "client/sets/manifest/document.h"

/* Adds a file to the document, and returns its root: a null scalar if it is empty or not valid. */
const struct node *yaml_parse_file(struct document *document, const char *path, struct slice text);
