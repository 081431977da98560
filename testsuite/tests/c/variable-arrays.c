// Variable-length arrays: their sizes, their parameters, and the stack that they give back.
// RUN: run-arm %s
#include "inputs/check.h"

static int corner(int rows, int columns, int grid[rows][columns]) { return grid[rows - 1][columns - 1] + sizeof *grid; }

int main(void) {
    int n = 3;
    typedef int row[n++];
    row grid[n];
    n = 100;
    IS(4 * 3 * 4, sizeof grid);
    grid[3][2] = 50;
    IS(62, corner(4, 3, grid));
    row *last = grid + 3;
    IS(3, last - grid);
    IS(400, sizeof(int[n]));
    _Alignas(64) char aligned[n] = {};
    IS(0, (unsigned)aligned % 64 + aligned[99]);

    // Each way out of the scope must free the megabyte, or the stack overflows.
    for (int i = 0; i < 100; i++) {
        volatile char big[n * 10000];
        big[0] = 1;
        if (i % 2) continue;
    }
again:;
    volatile char big[OPAQUE(1000000)];
    big[0] = 1;
    if (--n) goto again;
    return failures;
}
