// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s
// RUN: run-arm %s -verify-each

struct point { _Float16 x, y; int tag; };

static struct point swapped(struct point p) { return (struct point){p.y, p.x, p.tag + 1}; }

// Copies of copies are split into the members that the program uses.
// CHECK-LABEL: function @through_copies
// CHECK-NOT: {{load|store|_memory|lshr}}
// CHECK: fsub
_Float16 through_copies(_Float16 x, _Float16 y) {
    struct point p = {x, y}, q = swapped(swapped(swapped(p)));
    return q.x - q.y;
}

// CHECK-LABEL: function @overlapping
// CHECK-NOT: {{load|store|_memory}}
unsigned long long overlapping(double d, unsigned char byte) {
    union { double d; unsigned char bytes[8]; unsigned long long all; } u = {d};
    u.bytes[2] = byte;
    return u.all;
}

// CHECK-LABEL: function @indexed
// CHECK: load
int indexed(int i) {
    int table[3] = {5, 6, 7};
    return table[i];
}

// CHECK-LABEL: function @is_volatile
// CHECK: store volatile
// CHECK: load volatile
int is_volatile(void) {
    volatile int x = 1;
    return x;
}

int main(void) {
    return !(through_copies(1, 3) == 2 && overlapping(1.0, 0xab) == 0x3ff0000000ab0000 &&
             indexed(2) == 7 && is_volatile());
}
