/* On Windows: keeps a file open, as a spreadsheet does, while it runs a command. Ends as that ends. */
#include <windows.h>

int main(int argc, char **argv) {
    if (argc != 3) return 9;
    if (CreateFileA(argv[1], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) == INVALID_HANDLE_VALUE) return 9;
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, argv[2], NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) return 9;
    if (WaitForSingleObject(child.hProcess, 120000) == WAIT_TIMEOUT) TerminateProcess(child.hProcess, 99);
    DWORD status = 0;
    GetExitCodeProcess(child.hProcess, &status);
    return status;
}
