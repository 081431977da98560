/* Rounds of k-means on points in four dimensions. */
#include "bench.h"

enum { POINTS = 90, CENTRES = 5, DIMENSIONS = 4, ROUNDS = 3 };

static int nearest(const f16 *point, const f16 centres[][DIMENSIONS]) {
    int best = 0;
    f16 least = 60000;
    for (int c = 0; c < CENTRES; c++) {
        f16 distance = 0;
        for (int d = 0; d < DIMENSIONS; d++)
            distance += (point[d] - centres[c][d]) * (point[d] - centres[c][d]);
        if (distance < least)
            least = distance, best = c;
    }
    return best;
}

void workload(void) {
    static f16 points[POINTS][DIMENSIONS], centres[CENTRES][DIMENSIONS];
    fill_f16(points[0], POINTS * DIMENSIONS, 0);
    /* Clusters lie apart, so that rounding moves no point from one to another. */
    for (int p = 0; p < POINTS; p++)
        points[p][p % CENTRES % DIMENSIONS] += p % CENTRES < DIMENSIONS ? 7 : -7;
    __builtin_memcpy(centres, points, sizeof centres);
    for (int round = 0; round < ROUNDS; round++)
        for (int p = 0; p < POINTS; p++) {
            f16 *centre = centres[nearest(points[p], centres)];
            for (int d = 0; d < DIMENSIONS; d++)
                centre[d] += 0.11f16 * (points[p][d] - centre[d]);
        }
    output_f16(centres[0], CENTRES * DIMENSIONS);
}
