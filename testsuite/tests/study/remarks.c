// -Rpass names each rewrite, and -Rpass-missed says what stopped one.

// RUN: minicc -O2 -S %s -o plain.s && minicc -O2 -S -Rpass -Rpass-missed %s -o studied.s 2>/dev/null && cmp plain.s studied.s
// RUN: minicc -O2 -S -Rpass=simplify %s 2>&1 | FileCheck %s -check-prefix=APPLIED --implicit-check-not=Rpass-missed
// RUN: minicc -O2 -S -Rpass-missed %s 2>&1 | FileCheck %s -check-prefix=MISSED --implicit-check-not=and_nothing
// RUN: minicc -O2 -S -Rpass-missed=and_nothing %s 2>&1 | FileCheck %s -check-prefix=UNPROVEN
// RUN: minicc -O0 -S '-Rpass=promote|soften' %s 2>&1 | FileCheck %s -check-prefix=LEGAL
// RUN: minicc -target gpu -S -Rpass-missed=combine %s 2>&1 | FileCheck %s -check-prefix=STRICT
// RUN: minicc -target gpu -ffp-contract=fast -S -Rpass-missed=fuse %s 2>&1 | FileCheck %s -check-prefix=SHARED
// RUN: minicc -O1 -S '-Rpass=inline|hoist' %s 2>&1 | FileCheck %s -check-prefix=LARGER
// RUN: not minicc -S -Rbogus %s 2>&1 | grep "unknown option '-Rbogus'"
// RUN: not minicc -S '-Rpass=(' %s 2>&1 | grep "in '-Rpass=('"

// APPLIED: remarks.c:[[@LINE+1]]:34: remark: fmul_two: (fmul x 2.0) => (fadd x x) [-Rpass=simplify]
float twice(float x) { return  x * 2; }

// The simplifier runs several times, and says this once.
// MISSED: remarks.c:[[@LINE+2]]:37: remark: fadd_zero: not rewritten: needs -fno-signed-zeros [-Rpass-missed=simplify]
// MISSED-NOT: fadd_zero:
float plus_zero(float x) { return x + 0.0f; }

// MISSED: fneg_product: not rewritten: the product has 2 other uses
float negated(float x, volatile float *p) {
    float product = x * 3;
    *p = product, *p = product;
    return -product;
}

// UNPROVEN: and_nothing: not rewritten: the bits of x that must be zero are not known to be
int masked(int x) { return x & 6; }

// LEGAL: promote: fsub of f16 is done in f32 [-Rpass=promote-half]
// LEGAL: libcall: fsub of f32 becomes a call to __aeabi_fsub [-Rpass=soften-float]
half less(half x, half y) { return x - y; }

// STRICT: not fused: needs -ffp-contract=fast
// SHARED: not fused: the product has 2 other uses, and its rival has no other use
float difference(float a, float b, float c, float d, volatile float *p) {
    float ab = a * b;
    *p = ab, *p = ab;
    return ab - c * d;
}

// LARGER: remarks.c:[[@LINE+4]]:{{[0-9]+}}: remark: inline: the call becomes a copy of its callee
// LARGER: remark: hoist: this is the same in every iteration
static int ratio(int a, int b) { return a / b; }
void fill(volatile int *port, int a, int b) {
    do *port = ratio(a, b);
    while (*port);
}
