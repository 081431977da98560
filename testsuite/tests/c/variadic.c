// va_arg finds every kind of argument, in registers and on the stack.
// RUN: run-arm %s
#include "inputs/check.h"
#include <stdarg.h>

struct odd { char bytes[5]; };
struct wide { long long value; };

static long long sum(int first, ...) {
    va_list list, copy;
    va_start(list, first);
    long long total = va_arg(list, double);
    va_copy(copy, list);
    total += va_arg(list, struct odd).bytes[4];
    total += va_arg(list, int);
    total += va_arg(list, struct wide).value;
    total += (int)va_arg(list, _Float16);
    total += va_arg(copy, struct odd).bytes[0];
    va_end(copy);
    va_end(list);
    return total;
}

int main(void) {
    IS(654321, sum(0, 50000.0f, (struct odd){ 1, 0, 0, 0, 20 }, (short)300, (struct wide){ 603993 }, 7.0f16));
    return failures;
}
