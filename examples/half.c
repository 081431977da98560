// Sums the harmonic series in half precision until the terms are too small to count. Every
// operation rounds to half, so the answer is the same at every -O level and on every target.
//
//     minicc -target arm --run examples/half.c

#include <stdio.h>

int main(void) {
    half sum = 0;
    int n = 1;
    for (; sum + 1 / (half)n != sum; n++)
        sum += 1 / (half)n;
    printf("the sum stalls at %g after %d terms\n", (double)sum, n - 1);
    return 0;
}

// RUN: run-arm %s | FileCheck %s
// CHECK: the sum stalls at 7.08594 after 512 terms
