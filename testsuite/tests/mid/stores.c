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

APART int peek(const int *p) { return *p; }
APART int bump(int *p) { return ++*p; }

// CHECK-LABEL: function @escapes_late
// CHECK-NOT: store
// CHECK: store
// CHECK-NEXT: call @peek
APART int escapes_late(const short *terms, int n) {
    int odd = 0;
    for (int i = 0; i < n; i++)
        if (terms[i] & 1) odd++;
    return peek(&odd);
}

APART int escapes_in_a_loop(int n) {
    int count = 0;
    for (int i = 0; i < n; i++) count *= 2, bump(&count);
    return count;
}

APART int escapes_on_one_path(int wanted) {
    int count = 5;
    if (wanted) bump(&count);
    return count;
}

struct table { unsigned char cells[256], last; };

// CHECK-LABEL: function @byte_index
// CHECK: return i32 1
APART int byte_index(struct table *t, unsigned char i) { return t->last = 1, t->cells[i] = 2, t->last; }
APART int wider_index(unsigned char *bytes, unsigned i) { return bytes[256] = 1, bytes[i & 256] = 2, bytes[256]; }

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
    static struct table table;
    if (escapes_late(terms, 3) != 2 || escapes_in_a_loop(3) != 7 || escapes_on_one_path(0) + escapes_on_one_path(1) != 11) return 2;
    if (byte_index(&table, 255) != 1 || wider_index((unsigned char *)&table, 256) != 2) return 3;
    return !(x == 2 && read_between(&x, &x) == 1 && total == 16 && cells[2] == 12);
}
