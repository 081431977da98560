// Our objects mix with those of arm-none-eabi-gcc: the same types, layout and attributes.
// REQUIRES: run-board

// RUN: arm-none-eabi-gcc -mcpu=cortex-m3 -mfp16-format=ieee --specs=nano.specs -O2 -c %s -o gcc.o
// RUN: source %S/board/run.sh && run-firmware -Wall -Werror %s gcc.o

// With the other size of enumerations, the linker objects.
// RUN: echo 'enum { A } a;' | minicc -mcpu=cortex-m3 -fno-short-enums -r - gcc.o 2>&1 | grep 'variable-size enums'

#include <assert.h>
#include <inttypes.h>
#include <reent.h>
#include <stdio.h>
#include <string.h>

struct message {
    enum { OFF, ON } state;
    char tag;
    __fp16 level;
    uint32_t count;
};

_Static_assert(sizeof(struct message) == 8, "enumerations are short");
_Static_assert(_Generic((int32_t)0, long: 1) && _Generic(UINT32_C(0), unsigned long: 1), "int32_t is long");
_Static_assert(_Generic((int_fast32_t)0, int: 1) && _Generic(SIZE_MAX, unsigned: 1), "these are not");

struct message doubled(struct message);
extern const size_t state_size;
int chosen(void), aliased(void);

#ifndef __minicc__

const size_t state_size = sizeof(struct _reent);

struct message doubled(struct message m) { return (struct message){!m.state, m.tag, m.level * 2, m.count * 2}; }

int chosen(void) { return 2; }

#else

__attribute__((weak)) int chosen(void) { return 1; }
int fallback(void) { return 3; }
#pragma weak aliased = fallback
void missing(void) __attribute__((weak));

__attribute__((interrupt)) void pend_sv(void) {}

// One section holds code, a constant and a variable.
__attribute__((section(".mixed"))) const int constant = 4;
__attribute__((section(".mixed"))) int variable = 5;
__attribute__((section(".mixed"), noinline)) int in_section(void) { return variable++; }
__attribute__((noinit)) int kept;
// RUN: minicc -mcpu=cortex-m3 -c %s -o ours.o && llvm-readelf -S ours.o | FileCheck %s
// CHECK-DAG: .mixed PROGBITS {{.*}} WAX
// CHECK-DAG: .noinit NOBITS {{.*}} WA

int main(void) {
    struct message m = doubled((struct message){OFF, 'x', 1.25, 21});
    char text[20];
    snprintf(text, sizeof text, "%d %c %d %" PRIu32, m.state, m.tag, (int)(m.level * 2), m.count);
    assert(!strcmp(text, "1 x 5 42") && state_size == sizeof(struct _reent));
    int (*volatile through_pointer)(void) = aliased;
    assert(chosen() == 2 && through_pointer() == 3 && !missing);
}

#endif
