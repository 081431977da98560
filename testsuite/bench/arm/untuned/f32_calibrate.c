/* Turns sensor counts into temperatures through a table, and smooths them with a median of three. */
#include "bench.h"

enum { READINGS = 600, KNOTS = 17 };

static float look_up(const float *xs, const float *ys, float x) {
    int low = 0, high = KNOTS - 1;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (xs[middle] > x)
            high = middle;
        else
            low = middle;
    }
    return ys[low] + (ys[high] - ys[low]) * (x - xs[low]) / (xs[high] - xs[low]);
}

static float median(float a, float b, float c) { return a < b ? (b < c ? b : a < c ? c : a) : a < c ? a : b < c ? c : b; }

void workload(void) {
    static uint16_t counts[READINGS];
    static float volts[KNOTS], degrees[KNOTS], out[READINGS];
    fill_bytes(counts, sizeof counts);
    fill_f32(volts, KNOTS, -4);
    fill_f32(degrees, KNOTS, 1);
    for (int k = 0; k < KNOTS; k++)
        volts[k] += 0.21f * k, degrees[k] += 9.5f * k - 40;
    float older = 0, old = 0;
    for (int i = 0; i < READINGS; i++) {
        float now = look_up(volts, degrees, (counts[i] >> 4) * (3.3f / 4095));
        out[i] = median(older, old, now) * 1.8f + 32;
        older = old, old = now;
    }
    output_f32(out, READINGS);
}
