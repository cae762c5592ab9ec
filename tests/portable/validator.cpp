// Accepts one line of two numbers. Like testlib, it reads bytes, and on Windows it demands CRLF
// unless FOR_LINUX is defined.
#include <cstdio>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#if defined(_WIN32) && !defined(FOR_LINUX)
const char *const LINE_END = "\r\n";
#else
const char *const LINE_END = "\n";
#endif

int main() {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
#endif
    int a, b;
    if (std::scanf("%d %d", &a, &b) != 2) return 3;
    for (const char *wanted = LINE_END; *wanted; wanted++) {
        if (std::getchar() != *wanted) {
            std::fputs("expected the end of the line", stderr);
            return 3;
        }
    }
    return std::getchar() == EOF ? 0 : 3;
}
