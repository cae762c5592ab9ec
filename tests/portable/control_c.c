/* On Windows: runs a command, and presses Ctrl-C for it once a file exists. Prints its exit status. */
#include <stdio.h>
#include <windows.h>

static BOOL WINAPI ignore(DWORD event) { return event == CTRL_C_EVENT; }

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    /* A console of its own keeps the key press from everything else. */
    HANDLE report = GetStdHandle(STD_OUTPUT_HANDLE);
    FreeConsole();
    if (!AllocConsole()) return 3;
    SetConsoleCtrlHandler(NULL, FALSE);
    SetConsoleCtrlHandler(ignore, TRUE);

    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, argv[2], NULL, NULL, FALSE, 0, NULL, NULL, &startup, &child)) return 4;
    for (int i = 0; i < 1200 && GetFileAttributesA(argv[1]) == INVALID_FILE_ATTRIBUTES; i++) Sleep(50);
    GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    if (WaitForSingleObject(child.hProcess, 30000) == WAIT_TIMEOUT) TerminateProcess(child.hProcess, 99);

    DWORD status = 0, written;
    GetExitCodeProcess(child.hProcess, &status);
    char line[16];
    WriteFile(report, line, sprintf(line, "%lu", status), &written, NULL);
    return 0;
}
