// GNU's vector types.
// RUN: run-arm %s
#include "inputs/check.h"

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(4)));

static ints known = (ints){ 1, 2, 3, 4 };
static floats scaled(floats v, float by) { return v * by + 1; }

int main(void) {
    ints v = known * known - 1;
    IS(15, v[OPAQUE(3)]);
    v[1] += 4;
    IS(-1, (v > known)[1]);
    IS(0, (v > known)[0]);
    IS(9, scaled(__builtin_convertvector(known, floats), 2)[3]);
    IS(0x3f800000, ((ints)(floats){ 1 })[0]);
    IS(0x0403022c, (int)((bytes){ 200, 1, 2, 3 } + (bytes){ 100, 1, 1, 1 }));
    v = __builtin_shuffle(v, known, (ints){ 7, 3, 1, 12 });
    IS(4 + 150 + 700 + 1000, v[0] + v[1] * 10 + v[2] * 100 + v[3] * 1000);
    v <<= 1;
    IS(-8, (-v)[0]);
    return failures;
}
