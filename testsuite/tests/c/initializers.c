// Designators, omitted braces and overrides give the same in static and automatic objects.
// RUN: run-arm %s
#include "inputs/check.h"

struct point { int x, y; };
struct shape { char name[4]; struct point corners[2]; union { int whole; char bytes[4]; }; };
struct tail { int count; short items[]; };

static int table[8];
static int *inside = &table[3] + 1, distance = &table[6] - table;
static const int five = 5;
static int folded = five * 2 + "abc"[1];
static struct tail tail = { 2, { 7, 8 } };
static int *literal = (int[]){ 1, 2, 3 };
static char sparse[1 << 20] = { [(1 << 20) - 1] = 9 };

#define FACTS(CLASS) do { \
    CLASS struct shape flat = { "abcd", 1, 2, 3, 4, 5 }; \
    IS('d' + 4 + 5, flat.name[3] + flat.corners[1].y + flat.whole); \
    CLASS struct shape continued = { .corners[0].y = 1, 2, 3, 4 }; \
    IS(234, continued.corners[1].x * 100 + continued.corners[1].y * 10 + continued.whole); \
    CLASS struct shape replaced = { .corners = { 1, 2, 3, 4 }, .corners[0] = { 9 }, .corners[1].x = 8 }; \
    IS(0, replaced.corners[0].y); \
    IS(4, replaced.corners[1].y); \
    CLASS struct shape switched = { .whole = -1, .bytes[1] = 1 }; \
    IS(256, switched.whole); \
    CLASS int counted[] = { [4] = 1, 2, [1] = 3 }; \
    IS(6, sizeof counted / sizeof *counted); \
    CLASS struct point ranged[5] = { [1 ... 3].y = 7, 8 }; \
    IS(0 + 7 + 7 + 8, ranged[0].y + ranged[1].y + ranged[3].y + ranged[4].x); \
    CLASS char braced[] = { "hi" }, words[][3] = { "ab", "c" }; \
    IS(3 + 6, sizeof braced + sizeof words); \
    CLASS short many[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18 }; \
    IS(18, many[OPAQUE(17)]); \
    CLASS struct point empty = {}; \
    IS(0, empty.x | empty.y); \
} while (0)

int main(void) {
    FACTS(static);
    FACTS(auto);
    IS(4, inside - table);
    IS(6, distance);
    IS(108, folded);
    IS(8, tail.items[1]);
    IS(3, literal[2]);
    IS(9, sparse[sizeof sparse - 1]);
    int calls = 0, once[3] = { [0 ... 2] = ++calls };
    IS(3, once[0] + once[1] + once[2]);
    struct point p = { 1, 2 }, both[] = { p, 3, 4 };
    p = (struct point){ p.y, p.x };
    IS(21, p.x * 10 + p.y);
    IS(2 + 3, both[0].y + both[1].x);
    return failures;
}
