// This prints 16 MB as fast as a program can. It repeats one block of 8,000 lines 250 times.
#include <stdio.h>

enum { LINES = 8000, LINE_SIZE = 8, BLOCK_SIZE = LINES * LINE_SIZE };

int main(void) {
    // The last sprintf needs one more byte for its NUL.
    static char block[BLOCK_SIZE + 1];
    for (int i = 0; i < LINES; i++) sprintf(block + LINE_SIZE * i, "%d\n", 1000000 + i);
    for (int i = 0; i < 250; i++) fwrite(block, 1, BLOCK_SIZE, stdout);
}
