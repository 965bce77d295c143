/*
 * stand-in hold FILE MILLISECONDS: keeps others out of a file for a while, as a virus scanner does.
 * stand-in ARGUMENT...: prints each argument, and a NUL.
 */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

int main(int argc, char **argv)
{
    _setmode(_fileno(stdout), _O_BINARY);
    if (argc == 4 && strcmp(argv[1], "hold") == 0) {
        if (CreateFileA(argv[2], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) ==
            INVALID_HANDLE_VALUE)
            return EXIT_FAILURE;
        puts("held");
        fflush(stdout);
        Sleep(strtoul(argv[3], NULL, 10));
        return EXIT_SUCCESS;
    }
    for (int i = 1; i < argc; i++)
        fwrite(argv[i], 1, strlen(argv[i]) + 1, stdout);
    return EXIT_SUCCESS;
}
