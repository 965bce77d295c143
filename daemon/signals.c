#include "daemon/signals.h"

#include "proto/base/mem.h"

static void on_caught(uv_signal_t *handle, int number)
{
    (void)number;
    struct signals *signals = handle->data;
    signals->on_signal(signals);
}

void signals_init(struct signals *signals, uv_loop_t *loop,
                  void (*on_signal)(struct signals *signals))
{
    static const int numbers[COUNT_OF(signals->handles)] = {SIGTERM, SIGINT};
    signals->on_signal = on_signal;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(loop, &signals->handles[i]);
        signals->handles[i].data = signals;
        uv_signal_start(&signals->handles[i], on_caught, numbers[i]);
    }
}

void signals_close(struct signals *signals)
{
    for (size_t i = 0; i < COUNT_OF(signals->handles); i++)
        uv_close((uv_handle_t *)&signals->handles[i], NULL);
}
