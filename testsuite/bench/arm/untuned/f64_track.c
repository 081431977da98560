/* Tracks position, speed and acceleration from fixes at uneven times, and rejects wild ones. */
#include "bench.h"

enum { FIXES = 300 };

struct track { double position, speed, acceleration, spread; };

static void update(struct track *t, double fix, double dt) {
    t->position += dt * (t->speed + 0.5 * dt * t->acceleration);
    t->speed += dt * t->acceleration;
    double miss = fix - t->position;
    t->spread += 0.1 * (miss * miss - t->spread);
    if (miss * miss > 6 * t->spread)
        return;
    t->position += 0.49 * miss;
    t->speed += 0.16 * miss / dt;
    t->acceleration += 0.013 * miss / (dt * dt);
}

void workload(void) {
    static double noise[FIXES], jitter[FIXES], out[FIXES];
    fill_f64(noise, FIXES, 2);
    fill_f64(jitter, FIXES, -3);
    struct track t = {4.1e5, 11, 0, 5};
    double truth = t.position;
    for (int i = 0; i < FIXES; i++) {
        double dt = 1.1 + jitter[i];
        truth += 12.5 * dt;
        update(&t, truth + noise[i], dt);
        out[i] = t.position;
    }
    output_f64(out, FIXES);
}
