#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    // Solve the problem here.
    return 0;
}
