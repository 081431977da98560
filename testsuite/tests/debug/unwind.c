// At every instruction, optimized or not, gdb can recover the caller's registers.
// RUN: for level in 0 2; do \
// RUN:   minicc -O$level -g1 %s -o program && debug-arm program %S/scripts/unwind.gdb | FileCheck %s || exit; \
// RUN: done
// CHECK-NOT: wrong
// CHECK: unwound {{[0-9][0-9][0-9]+}} times

#include <stdarg.h>

#define APART __attribute__((noinline))

volatile int input = 2;

APART int leaf(int x) { return x + input; }

APART int early_exit(int x) {
    if (__builtin_expect(x == 2, 1))
        return 0;
    return leaf(x) * leaf(x + 1) + x;
}

APART int last_call(int x) { return leaf(leaf(x) + x); }

APART int variadic(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 0;
    while (count--)
        sum += leaf(va_arg(list, int));
    va_end(list);
    return sum;
}

APART int moving_stack(int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        volatile int array[n + i];
        array[i] = leaf(i);
        sum += array[i];
    }
    return sum;
}

APART int large_frame(int x) {
    volatile char bytes[70001];
    bytes[x] = leaf(x);
    return bytes[x];
}

APART int crowded(int a, int b, int c, int d, int e) {
    __asm__ volatile("mov r8, #0\n\tmov r10, #0\n\tmov r11, #0" : : : "r8", "r10", "r11");
    if (__builtin_expect(a == 2, 0))
        e += leaf(e);
    return leaf(a) + a + b + c + d + e;
}

// The runtime library is described too: its common paths, and the rare ones that zero takes.
APART int arithmetic(int n) {
    double d = n;
    half h = n + 1;
    long long wide = n;
    return (d + 1) * d / 3 < d * (d - 2) / (d - 2) + (double)(h * h / 7 + (half)0x1p-14 / h) + wide % (n + 1);
}

int main(void) {
    int n = input;
    input = early_exit(n) + early_exit(n + 1) + last_call(n) + variadic(n, 1, 2) + moving_stack(n) +
            large_frame(n) + crowded(n, n, n, n, n);
    // The second time, the script starts from the routines themselves.
    input = arithmetic(n);
    input = arithmetic(input + 2);
}
