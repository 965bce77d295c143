/* Identifies this process's root folder. */
#pragma once

#include "proto/circumstances.h"

struct root own_root(void);
