/* Compiles a file whose name is outside this program's code page twice, and prints the module. */
#include "shaderd.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

int main(void)
{
    shaderd_session *session = shaderd_session_open();
    shaderd_request *request = shaderd_request_new_file("\xe5\xbd\xb1.comp");
    shaderd_result *first = shaderd_compile(session, request);
    shaderd_job *job = shaderd_submit(session, request);
    shaderd_result *second = NULL;
    while ((second = shaderd_job_poll(job)) == NULL)
        Sleep(1);
    fputs(shaderd_result_messages(first), stderr);
    _setmode(_fileno(stdout), _O_BINARY);
    fwrite(shaderd_result_code(second), 1, shaderd_result_size(second), stdout);
    const bool is_right = !shaderd_result_was_cached(first) && shaderd_result_was_cached(second);
    shaderd_result_free(second);
    shaderd_result_free(first);
    shaderd_request_free(request);
    shaderd_session_close(session);
    return !is_right;
}
