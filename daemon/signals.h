/* Delivers SIGTERM and SIGINT to one callback on the event loop. */
#pragma once

#include <uv.h>

/* The signal handles and their callback. Embed this struct in a struct of your own. */
struct signals {
    uv_signal_t handles[2];
    void (*on_signal)(struct signals *signals);
};

void signals_init(struct signals *signals, uv_loop_t *loop,
                  void (*on_signal)(struct signals *signals));
void signals_close(struct signals *signals);
