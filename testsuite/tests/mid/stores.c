// RUN: minicc -O2 -stop-after=dead-stores -emit-ir -verify-each %s | FileCheck %s
// RUN: run-arm %s
#define APART __attribute__((noinline))

// CHECK-LABEL: function @overwritten
// CHECK-NOT: store {{.*}}i32 1
// CHECK: return
APART void overwritten(int *p, float *q) { *p = 1, *q = 0, *p = 2; }

// CHECK-LABEL: function @read_between
// CHECK: store {{.*}}i32 1
APART int read_between(int *p, int *q) {
    *p = 1;
    int seen = *q;
    *p = 2;
    return seen;
}

// The total is loaded before the loop, and stored after it.
// CHECK-LABEL: function @kept_in_a_value
// CHECK: i32 = load
// CHECK: {{b[0-9]+\(}}
// CHECK-NOT: {{i32 = load|store}}
// CHECK: branch
// CHECK: store
APART void kept_in_a_value(int *total, const short *terms, int n) {
    for (int i = 0; i < n; i++) *total += terms[i];
}

// No store may appear on a path that had none: the caller passes read-only memory.
APART void sometimes(int *count, const short *terms, int n) {
    for (int i = 0; i < n; i++)
        if (terms[i] < 0) ++*count;
}

APART void overlapping(int *total, const int *terms, int n) {
    for (int i = 0; i < n; i++) *total += terms[i];
}

// CHECK-LABEL: function @main
int main(void) {
    static const int constant = 7;
    static const short terms[] = {1, 2, 3};
    int x, total = 10, cells[] = {1, 2, 3};
    overwritten(&x, &(float){0});
    kept_in_a_value(&total, terms, 3);
    kept_in_a_value(0, 0, 0);
    sometimes((int *)&constant, terms, 3);
    overlapping(&cells[2], cells, 3);
    return !(x == 2 && read_between(&x, &x) == 1 && total == 16 && cells[2] == 12);
}
