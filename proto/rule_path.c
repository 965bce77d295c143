#include "proto/rule_path.h"

#include <string.h>

void rule_path_put(struct buf *rule, const char *path)
{
    for (; *path != '\0'; path++) {
        if (strchr(" :#[]\\", *path) != NULL)
            buf_putc(rule, '\\');
        else if (*path == '$')
            buf_putc(rule, '$');
        buf_putc(rule, *path);
    }
}
