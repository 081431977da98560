// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s -implicit-check-not=@never
void never(void), maybe(void);

// CHECK-LABEL: function @contradictions
void contradictions(float x, float y, int i, int j) {
    if (x == y && x != y) never();
    if (x < y && y < x) never();
    if (!(__builtin_isless(x, y) || __builtin_isgreaterequal(x, y) || __builtin_isunordered(x, y))) never();
    if (!(i < j || i >= j)) never();
    if (x > __builtin_inff() || x == __builtin_nanf("")) never();
}

// CHECK-LABEL: function @nan_is_neither
// CHECK: call @maybe
void nan_is_neither(float x, float y) {
    if (!(x < y || x >= y)) maybe();
}

// CHECK-LABEL: function @orders_differ
// CHECK: call @maybe
void orders_differ(int i, int j) {
    if (i < j && (unsigned)i > (unsigned)j) maybe();
}
