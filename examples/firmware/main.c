// Samples a signal in the SysTick interrupt, and smooths it with a low-pass filter in half precision.

#include <stdint.h>
#include <stdio.h>

#define CLOCK_HZ 25000000
#define SAMPLE_HZ 1000
#define SAMPLES 12

struct timer {
    uint32_t control, reload, current;
};

#define SYS_TICK ((volatile struct timer *)0xe000e010)
enum { ENABLE = 1, INTERRUPT = 2, PROCESSOR_CLOCK = 4 };

struct biquad {
    half b0, b1, b2, a1, a2;
    half s1, s2;
};

// A Butterworth filter that passes a tenth of the sampling rate.
static struct biquad low_pass = {0.0675f16, 0.1349f16, 0.0675f16, -1.143f16, 0.4128f16};

static volatile half outputs[SAMPLES];
static volatile int count;

static half filter(struct biquad *f, half x) {
    half y = f->b0 * x + f->s1;
    f->s1 = f->b1 * x - f->a1 * y + f->s2;
    f->s2 = f->b2 * x - f->a2 * y;
    return y;
}

// Stands for a converter: a steady 1, with a ripple at half the sampling rate.
static half sample(int n) { return n % 2 ? 0.75f16 : 1.25f16; }

void sys_tick(void) {
    int n = count;
    if (n < SAMPLES) {
        outputs[n] = filter(&low_pass, sample(n));
        count = n + 1;
    }
}

int main(void) {
    SYS_TICK->reload = CLOCK_HZ / SAMPLE_HZ - 1;
    SYS_TICK->current = 0;
    SYS_TICK->control = ENABLE | INTERRUPT | PROCESSOR_CLOCK;
    for (int n = 0; n < SAMPLES; n++) {
        while (count <= n)
            __asm__("wfi");
        printf("%2d: %.2f -> %.5f\n", n, (double)sample(n), (double)outputs[n]);
    }
}
