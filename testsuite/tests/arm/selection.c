// RUN: minicc -O2 -S -verify-each %s -o - | FileCheck %s
// RUN: run-arm %s
#define NOINLINE __attribute__((noinline))

// CHECK-LABEL: add_wide:
// CHECK-NEXT: adds
// CHECK-NEXT: adc
// CHECK-NEXT: bx lr
NOINLINE long long add_wide(long long a, long long b) { return a + b; }

// CHECK-LABEL: multiply_wide:
// CHECK-NEXT: smull r0, r1
// CHECK-NEXT: bx lr
NOINLINE long long multiply_wide(int a, int b) { return (long long)a * b; }

// CHECK-LABEL: element:
// CHECK-NEXT: ldrsh r0, [r0, r1, lsl #1]
NOINLINE int element(const short *p, int i) { return p[i]; }

// CHECK-LABEL: field:
// CHECK-NEXT: ubfx r0, r0, #3, #10
NOINLINE unsigned field(unsigned x) { return x >> 3 & 1023; }

// CHECK-LABEL: count_if_less:
// CHECK-NEXT: cmp r1, r2
// CHECK-NEXT: it lt
// CHECK-NEXT: addlt r0, r0, #1
NOINLINE int count_if_less(int n, int a, int b) { return n + (a < b); }

// CHECK-LABEL: sum:
// CHECK: ldrb {{r[0-9]}}, [{{r[0-9]}}], #1
// CHECK: subs
// CHECK-NEXT: bne
NOINLINE unsigned sum(const unsigned char *p, int n) {
    unsigned total = 0;
    do total += *p++;
    while (--n);
    return total;
}

// CHECK-LABEL: is_small:
// CHECK-NOT: bl
// CHECK: .size
NOINLINE int is_small(float x) { return x < 0.5f; }

// CHECK-LABEL: by_ten:
// CHECK-NOT: bl
// CHECK: .size
NOINLINE long long by_ten(long long x) { return x / 10; }

// CHECK-LABEL: dense:
// CHECK: tbb
NOINLINE int dense(int x, int y) {
    switch (x) {
    case 3: return y + 1;
    case 4: return y * y;
    case 6: return y / 3;
    case 7: return -y;
    }
    return 0;
}

// A table with a target behind it holds addresses.
// CHECK-LABEL: machine:
// CHECK: ldr pc, [ip,
int value;
const char *volatile program = "abzcabd";
NOINLINE void machine(void) {
    for (;;) switch (*program++) {
        case 'a': continue;
        case 'b': value += 1; continue;
        case 'c': value *= 7; continue;
        case 'd': return;
    }
}

int main(void) {
    machine();
    return !(add_wide(0xffffffff, 1) == 1LL << 32 && multiply_wide(-65536, 65536) == -(1LL << 32) &&
             element((short[]){1, -2}, 1) == -2 && field(-1) == 1023 && count_if_less(5, -1, 0) == 6 &&
             sum((unsigned char[]){200, 100}, 2) == 300 && is_small(-1) && !is_small(-__builtin_nanf("")) &&
             by_ten(-12345678901239) == -1234567890123 && dense(6, 9) == 3 && dense(5, 9) == 0 &&
             dense(2, 9) == 0 && value == 8);
}
