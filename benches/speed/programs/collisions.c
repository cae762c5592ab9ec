// This counts the pairs of equal values among n pseudo-random ones, in a table of 4 MiB.
// Every pass does the same work and finds the same answer, so their count changes only the time.
#include <stdio.h>
#include <string.h>

// It is volatile so that another count gives the same machine code. A loop that moves by a few
// bytes can change its speed, and the time would then not follow the work.
static volatile int passes = 4;

enum { SLOTS = 1 << 20 };
static int seen[SLOTS];

int main(void) {
    long long n;
    if (scanf("%lld", &n) != 1) return 1;
    // It is volatile so that the compiler keeps every pass.
    volatile long long answer = 0;
    for (int pass = 0; pass < passes; pass++) {
        memset(seen, 0, sizeof seen);
        long long state = 1, pairs = 0;
        for (long long i = 0; i < n; i++) {
            state = state * 48271 % 2147483647;
            pairs += seen[state % SLOTS]++;
        }
        answer = pairs;
    }
    printf("%lld\n", answer);
}
