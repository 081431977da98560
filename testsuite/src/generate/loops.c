/* Runs each random function of bodies.h on overlapping arrays, and prints a hash of what it left. */
#include <stdio.h>

enum { CELLS = 600 };

static ELEMENT cells[CELLS];
static int words[CELLS], global;
static unsigned char bytes[CELLS];
static struct { unsigned char table[256], index; int count; short shorts[8]; } record;
static unsigned hash;
static volatile int zero;

__attribute__((noinline)) static void digest(const void *start, int size) {
    for (const unsigned char *byte = start; size--;)
        hash = hash * 31 + *byte++;
}

__attribute__((noinline)) void poke(int *cell) { *cell += 3; }

#define FUNCTION(number, Y, Z, ...)                                         \
    static void function##number(ELEMENT *p, ELEMENT *q, int n, int m) {    \
        int x = n * 77777, e = 1;                                           \
        Y y = number;                                                       \
        Z z = m;                                                            \
        __VA_ARGS__                                                         \
        hash = hash * 7 + x + y * 3 + z * 5;                                \
        digest(&e, sizeof e);                                               \
    }
#include "bodies.h"
#undef FUNCTION

static void try(void function(ELEMENT *, ELEMENT *, int, int)) {
    for (int round = zero; round < 8; round++)
        function(cells + round % 3, cells + round % 2, round * 5 - 6, 29 - round * round % 35);
    digest(cells, sizeof cells), digest(words, sizeof words), digest(bytes, sizeof bytes);
    digest(&record, sizeof record);
    printf("%08x %d\n", hash, global);
}

int main(void) {
    for (int i = 0, noise = 1; i < CELLS; i++) {
        noise = noise * 1103515245 + 12345;
        cells[i] = noise >> 12, words[i] = noise >> i % 32, bytes[i] = noise >> 16;
    }
#define FUNCTION(number, ...) try(function##number);
#include "bodies.h"
}
