/* Debounces switches and ramps three stepper motors, one tick at a time. */
#include "bench.h"

enum { TICKS = 2000, MOTORS = 3 };

struct motor { int32_t position, target; uint16_t speed, fraction; uint8_t coils; };

static uint8_t debounce(uint8_t raw) {
    static uint8_t state, low, high;
    uint8_t differs = raw ^ state;
    high = (high ^ low) & differs;
    low = ~low & differs;
    return state ^= differs & ~(low | high);
}

static void advance(struct motor *m) {
    static const uint8_t patterns[8] = {1, 3, 2, 6, 4, 12, 8, 9};
    int32_t gap = m->target - m->position, away = gap < 0 ? -gap : gap;
    if (away > (m->speed >> 10) && m->speed < 60000)
        m->speed += 500;
    else if (m->speed >= 500)
        m->speed -= 500;
    uint32_t sum = m->fraction + m->speed;
    m->fraction = sum;
    if (sum >> 16 && gap) {
        m->position += gap > 0 ? 1 : -1;
        m->coils = patterns[m->position & 7];
    }
}

void workload(void) {
    static uint8_t switches[TICKS];
    static struct motor motors[MOTORS];
    fill_bytes(switches, TICKS);
    uint32_t hash = 0;
    for (int tick = 0, held = 0; tick < TICKS; tick++) {
        int now = debounce(switches[tick]), pressed = now & ~held, port = 0;
        held = now;
        for (int i = 0; i < MOTORS; i++) {
            if (pressed >> i & 1)
                motors[i].target += now & 128 ? 90 : -70;
            advance(&motors[i]);
            port |= motors[i].coils << 4 * i;
        }
        hash = hash * 5 + port;
    }
    output_u32(&hash, 1);
}
