// However a clamp to a number of bits is spelt, it is one instruction. Others stay comparisons.
// RUN: minicc -target arm -O2 -S -verify-each %s -o - | FileCheck %s
// RUN: run-arm %s
#include <limits.h>
#define APART __attribute__((noinline))

// CHECK-LABEL: nested:
// CHECK-NEXT: ssat r0, #16, r0
APART int nested(int x) { return x > 32767 ? 32767 : x < -32768 ? -32768 : x; }

// CHECK-LABEL: in_turn:
// CHECK-NEXT: usat r0, #12, r0
APART int in_turn(int x) {
    if (x <= 0) x = 0;
    return x < 4095 ? x : 4095;
}

static signed char to_byte(int x) {
    if (x < -128) return -128;
    if (x >= 128) return 127;
    return x;
}

// CHECK-LABEL: narrowed:
// CHECK-NEXT: ssat r0, #8, r0
APART int narrowed(int x) { return to_byte(x); }

// CHECK-LABEL: lopsided:
// CHECK-NOT: sat
// CHECK-LABEL: main:
APART int lopsided(int x) { return x > 32767 ? 32767 : x < -32767 ? -32767 : x; }
APART int cut_short(int x) { return x > 511 ? 511 : x < -512 ? -512 : (signed char)x; }
APART int with_a_gap(int x) { return x > 256 ? 255 : x < 0 ? 0 : x; }

APART int clamp(int x, int least, int most) { return x < least ? least : x > most ? most : x; }

APART static int is_right(int x) {
    return nested(x) == clamp(x, -32768, 32767) && in_turn(x) == clamp(x, 0, 4095) && narrowed(x) == clamp(x, -128, 127) &&
           lopsided(x) == clamp(x, -32767, 32767) && cut_short(x) == (x == clamp(x, -512, 511) ? (signed char)x : clamp(x, -512, 511)) &&
           with_a_gap(x) == (x == 256 ? x : clamp(x, 0, 255));
}

int main(void) {
    for (int x = -33000; x <= 33000; x++)
        if (!is_right(x)) return 1;
    return !(is_right(INT_MIN) && is_right(INT_MAX));
}
