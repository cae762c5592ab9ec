// stopwatch COMMAND...: runs it silently, and prints its wall seconds and its largest process in KiB.
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int count, char **arguments) {
    struct timespec start, end;
    struct rusage usage;
    int status, nowhere = open("/dev/null", O_RDWR);
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (count > 1 && fork() == 0) {
        dup2(nowhere, 0), dup2(nowhere, 1), dup2(nowhere, 2);
        execvp(arguments[1], arguments + 1);
        _exit(127);
    }
    wait4(-1, &status, 0, &usage);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%f %ld\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9, usage.ru_maxrss);
    return status != 0;
}
