// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s -implicit-check-not='call @never'
// RUN: run-arm %s
#define APART __attribute__((noinline))
APART void never(void) { __builtin_trap(); }

// Only by assuming that `mode` stays 1 can one see that it does.
// CHECK-LABEL: function @round_a_loop
// CHECK: return i32 1
APART int round_a_loop(volatile int *more) {
    int mode = 1;
    while ((*more)--)
        if (mode != 1) never(), mode = 2;
    return mode;
}

// CHECK-LABEL: function @stays_a_byte
APART unsigned stays_a_byte(volatile int *more) {
    unsigned x = 1;
    while ((*more)--) {
        if (x > 255) never();
        x = x >> 1 ^ 0x80;
    }
    return x;
}

// CHECK-LABEL: function @always_eight
// CHECK-NOT: udiv
// CHECK: return
APART static unsigned always_eight(unsigned x, unsigned by) { return x / by; }

// CHECK-LABEL: function @in_range
// CHECK: {{ult|ule}}
// CHECK-NOT: {{slt|sle}}
// CHECK: return
APART int in_range(int c, volatile int *digits) {
    if (c >= '0' && c <= '9') return ++*digits;
    return 0;
}

// CHECK-LABEL: function @big_endian
// CHECK: i32 = load align 1
// CHECK-NEXT: bswap
APART unsigned big_endian(const unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }

// CHECK-LABEL: function @main
int main(void) {
    volatile int three = 3, four = 4, digits = 0;
    static const unsigned char bytes[] = {0, 0x81, 2, 3, 4};
    for (int c = -300; c < 300; c++) in_range(c, &digits);
    return !(always_eight(80, 8) + always_eight(four, 8) == 10 && round_a_loop(&three) == 1 && stays_a_byte(&four) == 0xf0 &&
             digits == 10 && big_endian(bytes + 1) == 0x81020304);
}
