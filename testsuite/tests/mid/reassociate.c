// RUN: minicc -O2 -ffast-math -emit-ir %s | FileCheck %s
// RUN: minicc -O2 -emit-ir %s | FileCheck %s -check-prefix=STRICT
// RUN: minicc -O2 -funsafe-math-optimizations -emit-ir %s | FileCheck %s -check-prefix=NANS
// RUN: run-arm %s -ffast-math

// CHECK-LABEL: function @gathers_constants
// CHECK-NEXT: b0
// CHECK-NEXT: fadd{{.*}} v0, v1
// CHECK-NEXT: fadd{{.*}} ; 4
// CHECK-NEXT: return
// STRICT-LABEL: function @gathers_constants
// STRICT-COUNT-4: {{fadd|fsub}}
float gathers_constants(float a, float b) { return 2 + a + 3 + b - 1; }

// CHECK-LABEL: function @shares_terms
// CHECK-COUNT-3: fmul
// CHECK-NOT: fmul
void shares_terms(float a, float b, float c, float d, float *out) {
    out[0] = a * c * b;
    out[1] = d * b * a;
}

// CHECK-LABEL: function @cancels
// CHECK-NEXT: b0
// CHECK-NEXT: fsub{{.*}} v2, v1
// CHECK-NEXT: return
float cancels(float a, float b, float c) { return a - (b + a - c); }

// CHECK-LABEL: function @shares_reciprocal
// CHECK: fdiv
// CHECK-NOT: fdiv
// STRICT-LABEL: function @shares_reciprocal
// STRICT-COUNT-3: fdiv
void shares_reciprocal(float *v, float length) {
    v[0] /= length;
    v[1] /= length;
    v[2] /= length;
}

// NANS-LABEL: function @zero_if_finite
// NANS: fsub{{.*}} v0, v0
float zero_if_finite(float x) { return x - x; }

// CHECK-LABEL: function @main
int main(void) {
    volatile float two = 2, three = 3, four = 4;
    float v[3] = {4, 8, 12}, out[2];
    shares_reciprocal(v, four);
    shares_terms(two, three, four, 5, out);
    return !(gathers_constants(two, three) == 9 && cancels(two, three, four) == 1 && v[2] == 3 &&
             out[0] == 24 && out[1] == 30);
}
