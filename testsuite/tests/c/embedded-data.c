// A long list of plain numbers takes a short cut, which gives what the general path does.
// RUN: run-arm %s
#include "inputs/check.h"

#define X4(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define X1024(...) X4(X4(X4(X4(X4(__VA_ARGS__)))))

#define FACTS(CLASS) do { \
    CLASS signed char bytes[] = { X1024(0, 0x7f, 255) }; \
    IS(3072, sizeof bytes); \
    IS(126, bytes[3069] + bytes[3070] + bytes[3071]); \
    CLASS short longer[2000] = { X1024(0X1234) }; \
    IS(0x1234, longer[1023] + longer[1024] + longer[1999]); \
    CLASS long long wide[] = { X1024(0xffffffff) }; \
    IS(1, wide[1023] == 4294967295); \
    CLASS struct { char tag; int rows[2][1024]; } nested = { 1, { { X1024(2) }, { X1024(3) } }, .rows[1][5] = 9 }; \
    IS(1 + 2 + 3 + 9, nested.tag + nested.rows[0][1023] + nested.rows[1][4] + nested.rows[1][5]); \
    /* These must not take it. */ \
    CLASS int octal[] = { X1024(1), 010 }, designated[] = { X1024(1), [3] = 7 }; \
    CLASS _Bool truths[] = { X1024(2) }; \
    CLASS float reals[] = { X1024(2) }; \
    CLASS int pairs[][2] = { X1024(5) }; \
    IS(8 + 7 + 1 + 2 + 5, octal[1024] + designated[3] + truths[9] + (int)reals[9] + pairs[511][1]); \
} while (0)

int main(void) {
    FACTS(static);
    FACTS(auto);
    return failures;
}
