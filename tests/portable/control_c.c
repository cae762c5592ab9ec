/* On Windows: runs a command, presses Ctrl-C for it once a file exists, and ends as it ends. */
#include <wchar.h>
#include <windows.h>

static BOOL WINAPI ignore(DWORD event) { return event == CTRL_C_EVENT; }

static int finish(HANDLE process, DWORD milliseconds) {
    if (WaitForSingleObject(process, milliseconds) == WAIT_TIMEOUT) TerminateProcess(process, 99);
    DWORD status = 0;
    GetExitCodeProcess(process, &status);
    return status;
}

int main(int argc, char **argv) {
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    static wchar_t line[8192];
    if (argc == 3) {
        /* It starts again on a hidden console, which keeps the key press from everything else. */
        wcscat(wcsncpy(line, GetCommandLineW(), 8000), L" hidden");
        if (!CreateProcessW(NULL, line, NULL, NULL, FALSE, CREATE_NO_WINDOW, NULL, NULL, &startup, &child)) return 3;
        return finish(child.hProcess, 120000);
    }
    if (argc != 4) return 2;
    SetConsoleCtrlHandler(NULL, FALSE);
    SetConsoleCtrlHandler(ignore, TRUE);
    MultiByteToWideChar(CP_ACP, 0, argv[2], -1, line, 8192);
    if (!CreateProcessW(NULL, line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &child)) return 4;
    for (int i = 0; i < 1200 && GetFileAttributesA(argv[1]) == INVALID_FILE_ATTRIBUTES; i++) Sleep(50);
    GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    return finish(child.hProcess, 30000);
}
