// floor SOLUTION FOLDER CASES JOBS does the least that a judge can do. On each of 1.in to CASES.in
// it vforks the solution, reads its pipe and compares bytes. It limits and measures nothing.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_JOBS = 64, CHUNK_SIZE = 65536 };

static char *solution;
static const char *folder;
static int case_count;
static atomic_int next_case = 1;
static atomic_bool failed;

static int open_case(int number, const char *extension) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.%s", folder, number, extension);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static pid_t start_solution(int input, int output) {
    pid_t child = vfork();
    if (child == 0) {
        dup2(input, STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        execve(solution, (char *[]){solution, NULL}, (char *[]){NULL});
        _exit(127);
    }
    return child;
}

// This reads all of the output even after a difference, so that the solution never blocks.
static bool output_matches(int output, int answer) {
    char actual[CHUNK_SIZE];
    char expected[CHUNK_SIZE];
    bool matches = true;
    ssize_t length;
    while ((length = read(output, actual, sizeof actual)) > 0) {
        if (read(answer, expected, length) != length || memcmp(actual, expected, length) != 0) {
            matches = false;
        }
    }
    bool answer_ended = read(answer, expected, 1) == 0;
    return matches && answer_ended;
}

static void judge(int number) {
    int input = open_case(number, "in");
    int answer = open_case(number, "out");
    int pipe_ends[2];
    if (pipe2(pipe_ends, O_CLOEXEC) != 0) exit(2);
    pid_t child = start_solution(input, pipe_ends[1]);
    close(pipe_ends[1]);
    bool matches = output_matches(pipe_ends[0], answer);
    int status;
    waitpid(child, &status, 0);
    if (!matches || status != 0) failed = true;
    close(pipe_ends[0]);
    close(input);
    close(answer);
}

static void *work(void *unused) {
    for (int number = next_case++; number <= case_count; number = next_case++) judge(number);
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 5) return 2;
    solution = argv[1];
    folder = argv[2];
    case_count = atoi(argv[3]);
    int jobs = atoi(argv[4]);
    if (jobs < 1 || jobs > MAX_JOBS) return 2;

    pthread_t threads[MAX_JOBS];
    for (int i = 0; i < jobs; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < jobs; i++) pthread_join(threads[i], NULL);
    return failed;
}
