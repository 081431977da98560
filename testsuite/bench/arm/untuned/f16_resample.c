/* Changes a signal's rate by cubic interpolation, and follows its envelope. */
#include "bench.h"

enum { INPUTS = 260, OUTPUTS = 340 };

void workload(void) {
    static f16 in[INPUTS], out[OUTPUTS], envelope[OUTPUTS];
    fill_f16(in, INPUTS, 1);
    f16 level = 0;
    for (int n = 0, position = 0; n < OUTPUTS; n++, position += 191) {
        const f16 *p = in + (position >> 8);
        f16 t = (f16)(position & 255) / 256;
        f16 a = 1.5f16 * (p[1] - p[2]) + 0.5f16 * (p[3] - p[0]);
        f16 b = p[0] - 2.5f16 * p[1] + 2 * p[2] - 0.5f16 * p[3];
        out[n] = ((a * t + b) * t + 0.5f16 * (p[2] - p[0])) * t + p[1];
        f16 power = out[n] * out[n];
        envelope[n] = level += (power > level ? 0.3f16 : 0.06f16) * (power - level);
    }
    output_f16(out, OUTPUTS);
    output_f16(envelope, OUTPUTS);
}
