/* A radio's front end: mixes with an oscillator, filters and decimates, and detects frequency. */
#include "bench.h"

enum { SAMPLES = 520, FACTOR = 4 };

typedef struct { float re, im; } phasor;

static phasor times(phasor a, phasor b) { return (phasor){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

void workload(void) {
    static float in[SAMPLES], out[SAMPLES / FACTOR];
    fill_f32(in, SAMPLES, 0);
    phasor oscillator = {1, 0}, low = {0, 0}, last = {1, 0};
    for (int n = 0; n < SAMPLES; n++) {
        oscillator = times(oscillator, (phasor){0.9210610f, 0.3894183f});
        low.re += 0.17f * (in[n] * oscillator.re - low.re);
        low.im += 0.17f * (in[n] * oscillator.im - low.im);
        if (n % FACTOR == FACTOR - 1) {
            phasor turn = times(low, (phasor){last.re, -last.im});
            out[n / FACTOR] = turn.im / (0.01f + low.re * low.re + low.im * low.im);
            last = low;
        }
    }
    output_f32(out, SAMPLES / FACTOR);
}
