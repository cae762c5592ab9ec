// stopwatch COMMAND... runs the command silently. It prints the wall time in seconds, and the peak
// memory of the largest process in KiB.
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    if (argc < 2) return 2;
    int nowhere = open("/dev/null", O_RDWR);
    double start = now();
    pid_t child = fork();
    if (child < 0) return 2;
    if (child == 0) {
        dup2(nowhere, STDIN_FILENO);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    int status;
    struct rusage usage;
    wait4(child, &status, 0, &usage);
    printf("%f %ld\n", now() - start, usage.ru_maxrss);
    return status != 0;
}
