// The kinds of inline assembly that start-up code, kernels and CMSIS use.
// REQUIRES: run-board
// RUN: source %S/board/run.sh && run-firmware %s

#include <arm_acle.h>
#include <assert.h>

#define NAKED __attribute__((naked))

// Nothing but assembly names these.
static int counter = 40;
static int service(int *frame) { return frame[0] = frame[1] + ++counter; }

NAKED void supervisor_call(void) { __asm__("mov r0, sp\n\tb service"); }

static int call_supervisor(int argument) {
    register int result __asm__("r0"), given __asm__("r1") = argument;
    __asm__ volatile("svc %[number]" : "=r"(result) : "r"(given), [number] "i"(7) : "memory");
    return result;
}

static NAKED int fifth(int a, int b, int c, int d, int e) {
    (void)a;
    __asm__("ldr r0, [sp]\n\tadd r0, r3");
    __asm__("add r0, %0\n\tbx lr" : : "i"(100) : "r4");
}

static inline __attribute__((always_inline)) unsigned masked(void) {
    unsigned mask;
    __asm__ volatile("mrs %0, primask" : "=r"(mask));
    return mask;
}

static int increment(volatile unsigned char *byte) {
    unsigned value, failed;
    do {
        __asm__ volatile("ldrexb %0, %1" : "=r"(value) : "Q"(*byte));
        __asm__ volatile("strexb %0, %2, %1" : "=&l"(failed), "=Q"(*byte) : "r"(value + 1) : "cc");
    } while (failed);
    return *byte;
}

__attribute__((noinline)) static int near_literal(void) {
    int value;
    __asm__("ldr %0, =counter\n\tldr %0, [%0]" : "=r"(value));
    return value;
}

// Neither the literal nor the branch would reach, if the assembly were as short as it looks.
__attribute__((noinline)) int far_literal(int skip) {
    int value;
    __asm__ volatile("ldr %0, =0x12345678" : "=r"(value));
    if (!skip)
        __asm__ volatile(".rept 600000\n\tnop\n\t.endr");
    return value;
}

static int set_by_assembly;
register char *stack_pointer __asm__("sp");

int main(void) {
    // The vector table is at address 0, which is memory like any other.
    extern char stack_top[];
    assert(*(char **)0 == stack_top);

    char local;
    assert(stack_pointer <= &local && &local < stack_pointer + 200);
    assert(call_supervisor(1) == 42 && near_literal() == 41);
    assert(fifth(1, 2, 3, 4, 5) == 109);
    assert(far_literal(1) == 0x12345678);

    __asm__ volatile("cpsid i" : : : "memory");
    assert(masked());
    __asm__ volatile("cpsie i" : : : "memory", "sp");
    assert(!masked());

    __asm__("ldr r0, =set_by_assembly\n\tstr %0, [r0]" : : "r"(9) : "r0", "memory");
    assert(set_by_assembly == 9);

    unsigned char byte = 6;
    assert(increment(&byte) == 7);
    int number;
    __asm__("movw %0, #%L1\n\tadd %0, #%n2\n\tand %0, #%B3" : "=r"(number) : "i"(0x50107), "I"(4), "i"(1));
    assert(number == 0x102);

    volatile uint32_t word = 0x00128380;
    __dsb(15);
    __nop();
    assert(__ssat(word, 8) == 127 && __ssat(-word, 8) == -128 && __usat(-word, 8) == 0 && __usat(word, 4) == 15);
    assert(__clz(word) == 11 && __clz(0) == 32 && __cls(~word) == 10 && __clzll(word) == 43);
    assert(__rev(word) == 0x80831200 && __rev16(word) == 0x12008083 && __revsh(word) == (short)0x8083);
    assert(__ror(word, 8) == 0x80001283 && __rbit(word) == 0x01c14800 && __rbitll(word) == 0x01c14800ull << 32);
}
