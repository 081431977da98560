/* Calls one routine of the runtime library on operands from standard input, and writes out the
 * registers that it returns. ROUTINES lists the candidates, and the first argument picks one. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUTINE(name) void name(void);
#include "routines.h"
#undef ROUTINE
#define ROUTINE(name) {#name, name},
static const struct { const char *name; void (*address)(void); } routines[] = {
#include "routines.h"
};

/* r0-r3 and two stack words go in; r0-r3 and the flags come out. */
typedef uint32_t operands[6], results[5];
void call(const operands in, results out, void (*routine)(void));
__asm__(".text; .syntax unified; .thumb; .thumb_func; call:\n"
        "push {r4, r5, r6, lr}\n"
        "mov r4, r1; mov r5, r2\n"
        "ldrd r2, r3, [r0, #16]; push {r2, r3}\n"
        "ldm r0, {r0-r3}; blx r5\n"
        "mrs r5, apsr; stm r4, {r0-r3, r5}\n"
        "add sp, #8; pop {r4, r5, r6, pc}");

/* Tries every 32-bit operand, and prints each range of them that has one 16-bit result. */
static void sweep(uint32_t (*routine)(uint32_t)) {
    uint32_t first = 0, last = 0;
    do {
        uint16_t result = routine(first);
        for (last = first; (last + 1) << 1 != 0 && (uint16_t)routine(last + 1) == result;)
            last++;
        printf("%u %u %u\n", first, last, result);
        first = last + 1;
    } while (first != 0);
}

/* For every `step`th half, prints a hash of its results with every other. One wrong result changes it. */
static void pairs(uint32_t (*routine)(uint32_t, uint32_t), uint32_t step) {
    for (uint32_t a = 0; a < 0x10000; a += step) {
        uint32_t hash = 0;
        for (uint32_t b = 0; b < 0x10000; b++) {
            uint16_t result = routine(a | b << 16, b | a << 16);
            hash = (hash ^ ((result & 0x7fff) > 0x7c00 ? 0x7e00 : result)) * 16777619;
        }
        printf("%u\n", hash);
    }
}

int main(int argc, char **argv) {
    static operands in[4096];
    static results out[4096];
    size_t chosen = 0;
    while (strcmp(routines[chosen].name, argv[1]) != 0)
        chosen++;
    if (argc > 3) {
        pairs((uint32_t (*)(uint32_t, uint32_t))routines[chosen].address, atoi(argv[3]));
        return 0;
    }
    if (argc > 2) {
        sweep((uint32_t (*)(uint32_t))routines[chosen].address);
        return 0;
    }
    for (size_t count; (count = fread(in, sizeof *in, 4096, stdin)) != 0;) {
        for (size_t i = 0; i < count; i++)
            call(in[i], out[i], routines[chosen].address);
        fwrite(out, sizeof *out, count, stdout);
    }
}
