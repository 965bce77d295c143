/* Finds what an HLSL source could make DXC look at. The scan ignores #if, and finds a superset. */
#pragma once

#include "client/includes/scan.h"

/* Scans HLSL text, as a scan_fn. Backslashes in the names become slashes, as they do in DXC. */
struct scan dxc_scan(struct arena *arena, struct slice text);

/* Returns whether a #line directive in `text` may name a file. */
bool dxc_scan_finds_line_name(struct slice text);
