/* A chain of masses on damped springs, above a floor. */
#include "bench.h"

enum { MASSES = 20, STEPS = 40 };

struct mass { float height, speed; };

void workload(void) {
    static union { struct mass at[MASSES]; float numbers[2 * MASSES]; } chain;
    fill_f32(chain.numbers, 2 * MASSES, 1);
    for (int step = 0; step < STEPS; step++) {
        for (struct mass *m = chain.at; m + 1 < chain.at + MASSES; m++) {
            float push = 0.13f * (m[1].height - m->height) + 0.02f * (m[1].speed - m->speed);
            m->speed += push;
            m[1].speed -= push;
        }
        for (struct mass *m = chain.at; m < chain.at + MASSES; m++) {
            m->speed -= 0.049f;
            m->height += m->speed * 0.05f;
            if (m->height < -1.5f)
                m->speed -= 0.7f * (m->height + 1.5f);
        }
    }
    output_f32(chain.numbers, 2 * MASSES);
}
