// The attributes that change a program's meaning.
// RUN: run-arm %s
#include "inputs/check.h"

struct __attribute__((packed)) packed { char c; long long values[2]; };
struct member { char c; int i __attribute__((aligned(16))); };
typedef int unaligned __attribute__((aligned(1)));
typedef unsigned byte __attribute__((mode(byte)));
enum __attribute__((packed)) small { LOW = -1, HIGH = 127 };
typedef union { int *number; const char *text; } either __attribute__((transparent_union));
_Static_assert(sizeof(struct packed) == 17 && sizeof(struct member) == 32, "");
_Static_assert(_Alignof(unaligned) == 1 && sizeof(byte) == 1 && sizeof(enum small) == 1, "");

static int order;
__attribute__((constructor)) static void second(void) { order = order * 10 + 2; }
[[gnu::constructor(200)]] static void first(void) { order = order * 10 + 1; }

int original(void) { return 5; }
int other_name(void) __attribute__((alias("original")));
int relabelled(void) __asm__("original");
extern int absent __attribute__((weak));
__attribute__((section("numbers"), used)) static int listed = 6;
extern int __start_numbers[];
static int initial(either argument) { return *argument.text; }
_Thread_local int mine = 8;

int main(void) {
    IS(12, order);
    IS(10, other_name() + relabelled());
    IS(1, &absent == 0);
    IS(6, __start_numbers[0]);
    IS('x', initial("x"));
    IS(9, ++mine);
    static struct packed packed = { 1, { 2, 3 } };
    IS(4, ++packed.values[OPAQUE(1)]);
    return failures;
}
