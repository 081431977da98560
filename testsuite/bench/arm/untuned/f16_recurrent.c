/* A recurrent layer with a soft-sign activation. */
#include "bench.h"

enum { STEPS = 18, INPUTS = 6, UNITS = 14 };

static f16 dot(const f16 *a, const f16 *b, int n, f16 sum) {
    while (n--)
        sum += *a++ * *b++;
    return sum;
}

void workload(void) {
    static f16 in[STEPS][INPUTS], forward[UNITS][INPUTS], back[UNITS][UNITS], bias[UNITS], state[STEPS + 1][UNITS];
    fill_f16(in[0], STEPS * INPUTS, 1);
    fill_f16(forward[0], UNITS * INPUTS, 0);
    fill_f16(back[0], UNITS * UNITS, -2);
    fill_f16(bias, UNITS, -1);
    for (int t = 0; t < STEPS; t++)
        for (int u = 0; u < UNITS; u++) {
            f16 x = dot(back[u], state[t], UNITS, dot(forward[u], in[t], INPUTS, bias[u]));
            state[t + 1][u] = x / (1 + (x < 0 ? -x : x));
        }
    output_f16(state[1], STEPS * UNITS);
}
