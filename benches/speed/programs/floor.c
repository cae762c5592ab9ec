// floor SOLUTION FOLDER CASES JOBS: the least that a judge can do. On each of 1.in to CASES.in it
// vforks the solution, reads its pipe and compares bytes. It limits and measures nothing.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;
static atomic_int next = 1, failed;

static int open_case(int number, const char *extension) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.%s", arguments[2], number, extension);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static void judge(int number) {
    char output[65536], expected[65536];
    int input = open_case(number, "in"), answer = open_case(number, "out"), ends[2], status;
    if (pipe2(ends, O_CLOEXEC) != 0) exit(2);
    pid_t child = vfork();
    if (child == 0) {
        dup2(input, 0), dup2(ends[1], 1);
        execve(arguments[1], (char *[]){arguments[1], NULL}, (char *[]){NULL});
        _exit(127);
    }
    close(ends[1]);
    for (ssize_t length; (length = read(ends[0], output, sizeof output)) > 0;) {
        if (read(answer, expected, length) != length || memcmp(output, expected, length) != 0) failed = 1;
    }
    waitpid(child, &status, 0);
    if (status != 0 || read(answer, expected, 1) != 0) failed = 1;
    close(ends[0]), close(input), close(answer);
}

static void *work(void *unused) {
    for (int number; (number = next++) <= atoi(arguments[3]);) judge(number);
    return unused;
}

int main(int count, char **given) {
    pthread_t threads[64];
    arguments = given;
    for (int i = 0; i < atoi(given[4]); i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < atoi(given[4]); i++) pthread_join(threads[i], NULL);
    return count != 5 || failed;
}
