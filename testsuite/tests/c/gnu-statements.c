// Statement expressions, case ranges, computed goto, local labels and cleanups.
// RUN: run-arm %s
#include "inputs/check.h"

static int trace;
static void note(int *digit) { trace = trace * 10 + *digit; }
#define NOTED __attribute__((cleanup(note))) int

static int cleanups(int leave) {
    NOTED a = 1;
    for (;;) {
        NOTED b = 2, c = 3;
        if (leave) return trace;
        break;
    }
    NOTED d = 4;
    return trace;
}

static int classify(long long n) {
    switch (n) {
    case -5 ... 5: return 1;
    case 6 ... 1ll << 40: return 2;
    default: return 3;
    case -6: __attribute__((fallthrough));
    case -7: return 4;
    }
}

static int interpret(const char *code) {
    static void *const operations[] = { &&stop, &&add, &&twice, &&unevaluated };
    (void)sizeof({ unevaluated: 1; });
    int value = 0;
    goto *operations[*code++];
add: value++; goto *operations[*code++];
twice: value *= 2; goto *operations[*code++];
stop: return value;
}

#define FIRST_ABOVE(limit) ({ __label__ found; int i = 0; for (;; i++) if (i > limit) goto found; found: i; })

int main(void) {
    IS(32, cleanups(0));
    IS(3241, trace);
    IS(0, (trace = 0, cleanups(1)));
    IS(321, trace);
    IS(1234, classify(-5) * 1000 + classify(1ll << 40) * 100 + classify(1ll << 41) * 10 + classify(-6));
    IS(5, interpret("\1\2\2\1"));
    IS(3 + 8, FIRST_ABOVE(2) + FIRST_ABOVE(7));
    int once = 4;
    IS(4, once++ ?: 9);
    __auto_type inferred = 1ll;
    HAS_TYPE(long long, inferred);
    for (int i = 0; i < 3; i++) once += ({ if (i == 1) continue; 10; });
    IS(25, once);
    return failures;
}
