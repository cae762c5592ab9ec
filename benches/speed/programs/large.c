// Prints 16 MB, as fast as a program can: 250 times the 8,000 lines from 1000000 on.
#include <stdio.h>

int main(void) {
    static char block[64001];
    for (int i = 0; i < 8000; i++) sprintf(block + 8 * i, "%d\n", 1000000 + i);
    for (int i = 0; i < 250; i++) fwrite(block, 1, 64000, stdout);
}
