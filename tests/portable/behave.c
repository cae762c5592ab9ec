/* Behaves as the first word of its input says. It builds on every system, and always ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <process.h>
#include <windows.h>
static void nap(int milliseconds) { Sleep(milliseconds); }
static void start_child(const char *self) { _spawnl(_P_NOWAIT, self, "behave", "child", NULL); }
#else
#include <unistd.h>
static void nap(int milliseconds) { usleep(milliseconds * 1000); }
static void start_child(const char *self) {
    if (fork() == 0) execl(self, "behave", "child", (char *)NULL);
}
#endif

static void beat_for_a_minute(void) {
    for (int i = 0; i < 1200; i++) {
        FILE *file = fopen(getenv("BEATS"), "a");
        if (!file) return;
        fputc('.', file);
        fclose(file);
        nap(50);
    }
}

static int descend(int depth) {
    volatile char frame[1000];
    frame[0] = 1;
    return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "child")) return beat_for_a_minute(), 0;
    char word[32] = "";
    if (scanf("%31s", word) != 1) return 9;
    if (!strcmp(word, "wrong")) return puts("no"), 0;
    if (!strcmp(word, "fail")) return 3;
    if (!strcmp(word, "crash")) *(volatile int *)(size_t)argc = 1;
    if (!strcmp(word, "divide")) {
        volatile int zero = 0;
        return (argc + 6) / zero;
    }
    if (!strcmp(word, "spin")) for (time_t end = time(NULL) + 60; time(NULL) < end;) {}
    if (!strcmp(word, "flood")) for (int i = 0; i < 1000000; i++) puts("0123456789012345678");
    if (!strcmp(word, "deep") && descend(100000) != 100000) return 4;
    if (!strcmp(word, "grow") || !strcmp(word, "hold")) {
        volatile char *memory = malloc(200 << 20);
        for (int i = 0; i < 200 << 20; i += 4096) memory[i] = 1;
        if (!strcmp(word, "hold")) nap(60000);
    }
    if (!strcmp(word, "nap")) nap(2000);
    if (!strcmp(word, "endpoint")) return puts(getenv("_MSPDBSRV_ENDPOINT_")), 0;
    if (!strcmp(word, "arguments")) {
        for (int i = 1; i < argc; i++) printf("<%s>\n", argv[i]);
        return 0;
    }
    if (!strcmp(word, "leave") || !strcmp(word, "stay")) {
        char path[4096], variable[4200];
        if (scanf(" %4095[^\r\n]", path) != 1) return 9;
        snprintf(variable, sizeof variable, "BEATS=%s", path);
        putenv(variable);
        start_child(argv[0]);
        FILE *file = NULL;
        for (int i = 0; i < 600 && !(file = fopen(path, "r")); i++) nap(50);
        if (!strcmp(word, "stay")) nap(60000);
    }
    puts("ok");
    return 0;
}
