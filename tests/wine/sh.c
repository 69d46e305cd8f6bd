/* All that git needs of a shell to reach a repository in a folder: sh -c "git-upload-pack 'FOLDER'".
   Git for Windows has MSYS2's shell for this, which cannot fork under Wine. */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

int wmain(int count, wchar_t **arguments) {
    static wchar_t service[32], folder[4096], command[4200];
    wchar_t rest[2];
    if (count < 3 || wcscmp(arguments[1], L"-c") ||
        swscanf(arguments[2], L"git-%31l[a-z-] '%4095l[^']'%1ls", service, folder, rest) != 2) {
        fputs("sh: this stand-in only starts git's own services\n", stderr);
        return 127;
    }
    swprintf(command, ARRAYSIZE(command), L"git %ls \"%ls\"", service, folder);
    STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    start.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    start.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    start.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    PROCESS_INFORMATION git;
    DWORD status = 127;
    if (CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &git)) {
        WaitForSingleObject(git.hProcess, INFINITE);
        GetExitCodeProcess(git.hProcess, &status);
    }
    return status;
}
