/* Says the word of its input, and accepts the reply "ok", in testlib's convention. */
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    char word[32] = "", reply[32] = "";
    FILE *input = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!input || fscanf(input, "%31s", word) != 1) return 3;
    puts(word);
    fflush(stdout);
    if (scanf("%31s", reply) == 1 && !strcmp(reply, "ok")) return 0;
    fprintf(stderr, "the reply was %s\n", reply);
    return 1;
}
