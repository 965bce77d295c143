#include "proto/base/slice.h"

#include <string.h>

const char *slice_find(struct slice slice, struct slice part)
{
    return slice.size > 0 ? memmem(slice.data, slice.size, part.data, part.size) : NULL;
}
