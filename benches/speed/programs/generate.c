#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    srand(atoi(arguments[count - 1]));
    printf("%d %d\n", rand() % 1000, rand() % 1000);
}
