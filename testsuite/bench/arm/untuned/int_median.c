/* Takes spikes out of a signal with a sliding median, and finds its peaks. */
#include "bench.h"

enum { SAMPLES = 2000, WINDOW = 9 };

struct filter { int16_t recent[WINDOW], sorted[WINDOW]; unsigned oldest; };

static int16_t push(struct filter *f, int16_t sample) {
    int at = 0;
    while (f->sorted[at] != f->recent[f->oldest])
        at++;
    for (; at > 0 && f->sorted[at - 1] > sample; at--)
        f->sorted[at] = f->sorted[at - 1];
    for (; at < WINDOW - 1 && f->sorted[at + 1] < sample; at++)
        f->sorted[at] = f->sorted[at + 1];
    f->sorted[at] = f->recent[f->oldest] = sample;
    f->oldest = (f->oldest + 1) % WINDOW;
    return f->sorted[WINDOW / 2];
}

void workload(void) {
    static int16_t signal[SAMPLES];
    static struct filter filter;
    fill_bytes(signal, sizeof signal);
    for (int i = 0; i < SAMPLES; i++)
        signal[i] = push(&filter, signal[i]);
    uint32_t peaks = 0, area = 0;
    for (int i = 1; i < SAMPLES - 1; i++)
        if (signal[i] > signal[i - 1] && signal[i] >= signal[i + 1])
            peaks++, area += signal[i];
    output_u32((uint32_t[]){peaks, area}, 2);
}
