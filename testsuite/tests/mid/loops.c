// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s
// RUN: run-arm %s

// The array lives in values once both loops are gone.
// CHECK-LABEL: function @unrolled
// CHECK-NOT: {{branch|load|store}}
// CHECK: return
int unrolled(int x) {
    int powers[4] = {1}, sum = 0;
    for (int i = 1; i < 4; i++) powers[i] = powers[i - 1] * x;
    for (int i = 0; i < 4; i++) sum += powers[i];
    return sum;
}

// The load and the product come after the first test, and before the loop.
// CHECK-LABEL: function @hoisted
// CHECK: branch
// CHECK: load
// CHECK: fmul
// CHECK: {{b[0-9]+\(}}
// CHECK-NOT: {{load|fmul}}
// CHECK: branch
float hoisted(const float *scale, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += *scale * 3;
    return sum;
}

// The store may change what the load reads.
// CHECK-LABEL: function @not_hoisted
// CHECK: {{b[0-9]+\(}}
// CHECK: load
// CHECK: store
void not_hoisted(int *to, const int *step, int n) {
    for (int i = 0; i < n; i++) to[i] = *step + 1;
}

// Too long to unroll for its own sake, but the weights become constants.
// CHECK-LABEL: function @weighted
// CHECK-NOT: {{branch|sitofp|fdiv}}
// CHECK: return
float weighted(const float *terms) {
    float sum = 0;
    for (int i = 0; i < 4; i++) sum += terms[i] * ((i + 0.5f) / 3);
    return sum;
}

int leaves_early(const int *maybe_null, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        if (!maybe_null) break;
        sum += *maybe_null;
    }
    return sum;
}

// CHECK-LABEL: function @main
int main(void) {
    int (*volatile early)(const int *, int) = leaves_early;
    float (*volatile sum)(const float *, int) = hoisted;
    int cells[3] = {0};
    not_hoisted(cells, &cells[1], 3);
    return !(unrolled(3) == 40 && weighted((float[]){0, 2, 0, 0}) == 1 && sum(0, 0) == 0 && sum(&(float){2}, 2) == 12 && cells[2] == 2 && early(0, 5) == 0);
}
