/* Identifies this process's root folder. */
#pragma once

#include "proto/process_context.h"

struct root own_root(void);
