/* Moved. Include the new path. */
#pragma once

#include "proto/platform/clock.h"
