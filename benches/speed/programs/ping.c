// With arguments, the interactor: it asks 100,000 numbers. Without, the solution: it repeats them.
#include <stdio.h>

int main(int count, char **arguments) {
    (void)arguments;
    for (int round = 0, heard; round < 100000; round++) {
        if (count > 1) printf("%d\n", round), fflush(stdout);
        if (scanf("%d", &heard) != 1 || heard != round) return 1;
        if (count == 1) printf("%d\n", heard), fflush(stdout);
    }
}
