/* Linear prediction of speech: a window, autocorrelation, and Levinson's recursion. */
#include "bench.h"

enum { FRAMES = 3, LENGTH = 110, ORDER = 10 };

static void predict(const float *r, float *a) {
    float error = r[0], old[ORDER];
    for (int i = 0; i < ORDER; i++) {
        float k = r[i + 1];
        for (int j = 0; j < i; j++)
            k -= (old[j] = a[j]) * r[i - j];
        a[i] = k /= error;
        for (int j = 0; j < i; j++)
            a[j] -= k * old[i - 1 - j];
        error *= 1 - k * k;
    }
}

void workload(void) {
    static float frames[FRAMES][LENGTH], filters[FRAMES][ORDER];
    fill_f32(frames[0], FRAMES * LENGTH, 10);
    for (int f = 0; f < FRAMES; f++) {
        float *x = frames[f], r[ORDER + 1];
        for (int n = 0; n < LENGTH; n++) {
            float t = (n - 54.5f) / 55.5f;
            x[n] *= 1 - t * t;
        }
        for (int lag = 0; lag <= ORDER; lag++) {
            r[lag] = 0;
            for (int n = lag; n < LENGTH; n++)
                r[lag] += x[n] * x[n - lag];
        }
        predict(r, filters[f]);
    }
    output_f32(filters[0], FRAMES * ORDER);
}
