// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s
// RUN: run-arm %s

static const short table[] = {1, -2, 3};
int first, second;
extern int same_as_first __attribute__((alias("first")));

// CHECK-LABEL: function @from_constants
// CHECK: return i32 -2
int from_constants(void) { return table[1]; }

// CHECK-LABEL: function @different_objects
// CHECK-NOT: load
// CHECK: return i32 3
int different_objects(int *p) {
    static int one, two;
    p[0] = 1, p[1] = 9;
    int sum = p[0];
    one = 2, two = 9;
    return sum + one;
}

// CHECK-LABEL: function @may_be_the_same
// CHECK: load
__attribute__((noinline)) int may_be_the_same(int *p, char *q) { return *p = 1, *q = 2, *p; }

// CHECK-LABEL: function @two_names
// CHECK: load
__attribute__((noinline)) int two_names(void) { return first = 1, same_as_first = 2, first; }

__attribute__((noinline)) static void bump(int *p) { ++*p; }

int escaped(int i) {
    int cells[2] = {1, 1};
    bump(&cells[i]);
    return cells[0];
}

int main(void) { return !(may_be_the_same(&second, (char *)&second) == 2 && two_names() == 2 && escaped(0) == 2); }
