// What is on a function's usual path, and what is kept off it.
// RUN: minicc -target arm -O2 -S -verify-each %s -o - | FileCheck %s
// RUN: run-arm %s
#define APART __attribute__((noinline))
int calls;

APART int note(int x) { return calls += x; }
APART int peek(const int *p) { return *p; }
__attribute__((cold, noinline)) void complain(void) { calls = -1; }

// CHECK-LABEL: in_tail:
// CHECK-NOT: push
// CHECK: b note
APART int in_tail(int x) { return note(x + 1); }

// The callee reads this frame, which must therefore outlive the call.
// CHECK-LABEL: lends_its_frame:
// CHECK: bl peek
APART int lends_its_frame(int x) { return peek(&x); }

// CHECK-LABEL: leaves_early:
// CHECK-NOT: push
// CHECK: {{cbz|cbnz|beq|bxeq}}
// CHECK: push
APART int leaves_early(const int *p) { return p ? note(*p) + note(2) : 0; }

// CHECK-LABEL: unexpected:
// CHECK: {{bx lr|pop.*pc}}
// CHECK: bl note
APART int unexpected(int x) {
    if (__builtin_expect(x < 0, 0)) x = note(x) * 3;
    return x + 1;
}

// CHECK-LABEL: calls_cold:
// CHECK: {{bx lr|pop.*pc}}
// CHECK: bl complain
APART int calls_cold(int x) {
    if (x < 0) complain();
    return calls + 1;
}

// CHECK-LABEL: raise_to:
// CHECK: it {{lt|gt}}
// CHECK-NEXT: str{{lt|gt}}
APART int raise_to(int *cell, int least, int *next) {
    if (*cell < least) *cell = least;
    return *next + 1;
}

struct link { const struct link *next; int key; };

// Three copies of the loop share one branch back.
// CHECK-LABEL: length:
// CHECK-COUNT-3: ldr
// CHECK-NOT: ldr
// CHECK-LABEL: rolled_length:
APART int length(const struct link *link) {
    int count = 0;
    for (; link; link = link->next) count++;
    return count;
}

// CHECK: ldr
// CHECK-NOT: ldr
// CHECK-LABEL: divisor:
APART int rolled_length(const struct link *link) {
    int count = 0;
#pragma nounroll
    for (; link; link = link->next) count++;
    return count;
}

// CHECK-NOT: b{{l?}} divisor
// CHECK: .size
APART unsigned divisor(unsigned a, unsigned b) { return b ? divisor(b, a % b) : a; }

// Each call has a cell of its own, so this one cannot become a loop.
APART int previous(int n, const int *outer) {
    int cell = n;
    return n ? previous(n - 1, &cell) : *outer;
}

// CHECK-LABEL: main:
int main(void) {
    struct link chain[8] = {0};
    for (int i = 0; i < 8; i++) {
        if (i) chain[i].next = &chain[i - 1];
        if (length(&chain[i]) != i + 1 || rolled_length(&chain[i]) != i + 1) return 1;
    }
        int cell = 3;
    if (raise_to(&cell, 2, &cell) != 4 || raise_to(&cell, 7, &cell) != 8) return 3;
    if (divisor(84, 18) != 6 || previous(3, 0) != 1) return 2;
    return !(in_tail(1) == 2 && lends_its_frame(9) == 9 && leaves_early(0) == 0 && leaves_early(&(int){1}) == 8 &&
             unexpected(4) == 5 && unexpected(-1) == 13 && calls_cold(1) == 5 && calls_cold(-1) == 0);
}
