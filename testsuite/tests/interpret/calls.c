// Calls keep their meaning at every stage, however the ABI splits and pads their arguments.
// RUN: for level in 0 2; do for pass in $(minicc -O$level -print-passes | sed '/^select/,$d'); do \
// RUN:   minicc -O$level -stop-after=$pass --interpret %s; test $? = 42 || exit 1; done; done
#include <stdarg.h>

struct big { long long first; int rest[5]; };

__attribute__((noinline)) static struct big change(int one, struct big own)
{
    own.rest[4] += one;
    return own;
}

__attribute__((noinline)) static double sum(int count, ...)
{
    va_list list;
    va_start(list, count);
    double total = va_arg(list, double);
    total += va_arg(list, int);
    struct big big = va_arg(list, struct big);
    total += big.first + big.rest[4] + va_arg(list, long long);
    va_end(list);
    return total;
}

static int depth(int n) { return n ? depth(n - 1) + 1 : 0; }

static int arrays(int rounds)
{
    int total = 0;
    for (int n = 1; n <= rounds; n++) {
        int sized[n];
        sized[n - 1] = n;
        total += sized[n - 1];
    }
    return total;
}

int (*volatile pointer)(int) = depth;

int main(void)
{
    struct big big = {100, {[4] = 20}};
    if (change(1, big).rest[4] != 21 || big.rest[4] != 20)
        return 1;
    if (sum(4, 0.5, 3, big, 1ll << 40) != 0x1p40 + 123.5)
        return 2;
    return pointer(20000) == 20000 && arrays(100) == 5050 ? 42 : 3;
}
