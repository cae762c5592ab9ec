// This copies its input to its output as fast as a program can.
#include <unistd.h>

int main(void) {
    static char buffer[65536];
    ssize_t length;
    while ((length = read(STDIN_FILENO, buffer, sizeof buffer)) > 0) {
        if (write(STDOUT_FILENO, buffer, length) != length) return 1;
    }
    return length < 0;
}
