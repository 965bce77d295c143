/* libFuzzer's entry point. */
#pragma once

#include "proto/base/slice.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
