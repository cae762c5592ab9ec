/* Prompts for two numbers, and prints their sum. */
#include <stdio.h>

int main(void) {
    int a = 0, b = 0;
    printf("Introduza 2 valores\n1: ");
    if (scanf("%d", &a) != 1) return 1;
    printf("2: ");
    if (scanf("%d", &b) != 1) return 1;
    printf("Soma %d\n", a + b);
    return 0;
}
