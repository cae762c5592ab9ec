// With arguments this is the interactor, which sends 100,000 numbers and waits for each to return.
// Without arguments it is the solution, which repeats them.
#include <stdbool.h>
#include <stdio.h>

static void send_number(int number) {
    printf("%d\n", number);
    fflush(stdout);
}

int main(int argc, char **argv) {
    (void)argv;
    bool is_interactor = argc > 1;
    for (int round = 0; round < 100000; round++) {
        if (is_interactor) send_number(round);
        int heard;
        if (scanf("%d", &heard) != 1 || heard != round) return 1;
        if (!is_interactor) send_number(heard);
    }
}
