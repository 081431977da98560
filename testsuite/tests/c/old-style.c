// C89: implicit int, implicit declarations and old-style definitions.
// RUN: run-arm %s -std=gnu89 -w
#include "inputs/check.h"

static count = 3;
narrow(c, f, p) char c; float f; register *p; { return c + (int)f + *p; }
double promised(float);
double promised(f) float f; { return f * 2; }

main() {
    IS(1 + 2 + 3, narrow(257, 2.5, &count));
    IS(5, promised(2.5f));
    IS(9, later(4));
    IS(3, strlen("abc"));
    return failures;
}

later(n) { return n + 5; }
