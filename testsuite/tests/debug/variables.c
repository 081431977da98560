// At -O0 gdb can read, and change, every kind of variable.
// RUN: cp %s variables.c && minicc -g -verify-each variables.c -o program && llvm-dwarfdump --verify program
// RUN: debug-arm program %S/scripts/variables.gdb | FileCheck %s

#include <arm_acle.h>
#include <stdio.h>

typedef struct node {
    half weight;
    struct node *next;
    unsigned small : 3;
    int negative : 9;
    union {
        short pair[2];
        float real;
    };
} node;

enum colour { RED, GREEN = 5, BLUE = -2 };

static const char greeting[] = "hello";
long long total = -1;
struct hidden *opaque;

static int old_style(c, f) float f; char c; { return c + f; }

static half inner(half x, node n, long long wide, enum colour colour, double last) {
    static int calls = 40;
    half product = x * n.weight;
    int unread = ++calls;
    _Alignas(64) int aligned = 64;
    __bf16 brain = 2.5f;
    _Complex float z = 1 + 2.0fi;
    _Bool truth = 1;
    int (*function)() = old_style;
    return product; // inner
}

static int scopes(int n) {
    int shadowed = 1, squares[n];
    for (int i = 0;; i++) {
        int shadowed = 2;
        if (i == n)
            break; // loop
        squares[i] = i * i;
    }
    __nop(); // Inlined, and yet one step.
    return shadowed;
}

int main(void) {
    node first = {1.5, &first, 5, -200, {{1, 2}}};
    half result = inner(0.25, first, 1LL << 40, BLUE, 0.1);
    printf("result %g %d\n", (double)result, scopes(3) + old_style('a', 2.0f) + greeting[total + 1]);
}

// CHECK: Breakpoint 1, inner (x=0.25, n=..., wide=1099511627776, colour=BLUE, last=0.1{{0*1?}}) at variables.c:29
// CHECK: Breakpoint 2, {{.*}} at variables.c:36
// CHECK: calls = 41
// CHECK-NEXT: product = 0.375
// CHECK-NEXT: unread = 41
// CHECK-NEXT: aligned = 64
// CHECK-NEXT: brain = 2.5
// CHECK-NEXT: z = 1 + 2i
// CHECK-NEXT: truth = true
// CHECK-NEXT: function = {{.*}} <old_style>
// CHECK-NEXT: $1 = {weight = 1.5, next = 0x{{.*}}, small = 5, negative = -200, {pair = {1, 2}, real = {{.*}}
// CHECK-NEXT: $2 = 1.5
// CHECK-NEXT: $3 = "hello"
// CHECK-NEXT: $4 = -1
// CHECK-NEXT: type = node
// CHECK-NEXT: type = const char [6]
// CHECK-NEXT: type = enum colour {RED, GREEN = 5, BLUE = -2}
// CHECK-NEXT: type = struct hidden *
// CHECK-NEXT: #0 inner (x=0.25,
// CHECK-NEXT: #1 {{.*}} in main () at variables.c:53
// CHECK: Value returned is $5 = 8

// CHECK: Breakpoint 3, scopes (n=3) at variables.c:44
// CHECK: $6 = 2
// CHECK-NEXT: $7 = 3
// CHECK-NEXT: 47 __nop();
// CHECK-NEXT: 48 return shadowed;
// CHECK-NEXT: shadowed = 1
// CHECK-NEXT: squares = {0, 1, 4}
// CHECK-EMPTY:
// CHECK: Breakpoint 4, old_style (c=97 'a', f=2)
// CHECK: exited normally
