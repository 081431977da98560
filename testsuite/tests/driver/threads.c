// The output is the same bytes for any number of threads. The macros make enough work for several.

// RUN: for target in arm gpu; do for level in 0 2; do \
// RUN:     minicc -target $target -O$level -S -fthreads=1 %s -o one.s; \
// RUN:     for count in 2 5; do minicc -target $target -O$level -S -fthreads=$count %s -o - | cmp - one.s; done; \
// RUN: done; done

// Watching a pass cuts the pipeline into other stretches, and changes nothing either.
// RUN: minicc -target gpu -O2 -S -fthreads=3 -print-after=rotate,select,frame %s -o - 2>/dev/null | cmp - one.s

// Of several functions that the back end refuses, the first is reported.
// RUN: not minicc -S -fthreads=5 -DREFUSED %s 2>&1 | FileCheck %s -implicit-check-not=error:

// RUN: not minicc -S -fthreads=0 %s 2>&1 | FileCheck %s -check-prefix=ZERO
// ZERO: unknown option '-fthreads=0'

#define STEP(n) if (p[n] > x) x = x * n + p[x & 7]; else p[n + 1] ^= x;
#define FUNCTION(name) \
    int name(int *p, int x) { \
        for (int i = 0; i < x; i++) { STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) } \
        return x + __COUNTER__; \
    }
#define FOUR(f, name) f(name##a) f(name##b) f(name##c) f(name##d)
#define SIXTEEN(name) FOUR(FUNCTION, name##a) FOUR(FUNCTION, name##b) FOUR(FUNCTION, name##c) FOUR(FUNCTION, name##d)
#define SIXTY_FOUR(name) SIXTEEN(name##a) SIXTEEN(name##b) SIXTEEN(name##c) SIXTEEN(name##d)

SIXTY_FOUR(first)
SIXTY_FOUR(second)

#ifdef REFUSED
// CHECK: threads.c:[[@LINE+1]]:{{[0-9]+}}: error:
void early(int x) { __asm__("" : : "i"(x)); }
void late(int x) { __asm__("" : : "i"(x)); }
#endif

SIXTY_FOUR(third)
SIXTY_FOUR(fourth)
SIXTY_FOUR(fifth)
SIXTY_FOUR(sixth)
