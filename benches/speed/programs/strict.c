// Strict validators for the three specs in spec.rs. `strict list|tree|grid FILE` exits with 1 on an
// invalid input.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef NEXT
#define NEXT getchar
#endif

static void expect(int wanted) {
    if (NEXT() != wanted) exit(1);
}

// Reads a number that is not negative, and the character after it.
static long number(long low, long high, int after) {
    int next = NEXT();
    int first = next;
    int digits = 0;
    long value = 0;
    for (; next >= '0' && next <= '9'; next = NEXT()) {
        if (++digits > 18) exit(1);
        value = value * 10 + (next - '0');
    }
    if (digits == 0 || (digits > 1 && first == '0')) exit(1);
    if (value < low || value > high || next != after) exit(1);
    return value;
}

static void list(void) {
    long n = number(1, 1600000, '\n');
    for (long i = 1; i <= n; i++) number(1, 1000000000, i < n ? ' ' : '\n');
}

static int root(int *parents, int vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

static void tree(void) {
    long n = number(1, 400000, ' ');
    long q = number(1, 500000, '\n');
    int *parents = malloc((n + 1) * sizeof *parents);
    for (int i = 1; i <= n; i++) parents[i] = i;
    for (long i = 1; i < n; i++) {
        int u = root(parents, number(1, n, ' '));
        int v = root(parents, number(1, n, '\n'));
        if (u == v) exit(1);
        parents[v] = u;
    }
    for (long i = 0; i < q; i++) {
        long kind = number(1, 2, ' ');
        long l = number(1, n, ' ');
        number(l, n, kind == 1 ? ' ' : '\n');
        if (kind == 1) number(1, 1000000000, '\n');
    }
}

static void grid(void) {
    long h = number(1, 4000, ' ');
    long w = number(1, 4000, '\n');
    for (long i = 0; i < h; i++) {
        for (long j = 0; j < w; j++) {
            int letter = NEXT();
            if (letter < 'a' || letter > 'z') exit(1);
        }
        expect('\n');
    }
}

int main(int argc, char **argv) {
    if (argc != 3 || !freopen(argv[2], "r", stdin)) return 2;
    if (!strcmp(argv[1], "list")) list();
    if (!strcmp(argv[1], "tree")) tree();
    if (!strcmp(argv[1], "grid")) grid();
    expect(EOF);
}
