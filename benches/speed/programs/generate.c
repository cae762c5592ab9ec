// generate SEED prints an input for sum.c.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    srand(atoi(argv[1]));
    printf("%d %d\n", rand() % 1000, rand() % 1000);
}
