/* Romberg's integration of rational functions. */
#include "bench.h"

enum { PROBLEMS = 9, LEVELS = 7 };

static double curve(const double *c, double x) { return (c[0] + x * (c[1] + x * c[2])) / (1.3 + x * x); }

static double integrate(const double *c, double from, double to) {
    double row[LEVELS], step = to - from;
    row[0] = step * (curve(c, from) + curve(c, to)) / 2;
    for (int level = 1; level < LEVELS; level++, step /= 2) {
        double sum = 0, power = 1;
        for (int i = 0; i < 1 << (level - 1); i++)
            sum += curve(c, from + (i + 0.5) * step);
        double better = (row[0] + step * sum) / 2;
        for (int k = 0; k < level; k++) {
            double old = row[k];
            row[k] = better;
            power *= 4;
            better += (better - old) / (power - 1);
        }
        row[level] = better;
    }
    return row[LEVELS - 1];
}

void workload(void) {
    static double problems[PROBLEMS][5], areas[PROBLEMS];
    fill_f64(problems[0], PROBLEMS * 5, 1);
    for (int i = 0; i < PROBLEMS; i++)
        areas[i] = integrate(problems[i], problems[i][3], problems[i][4]);
    output_f64(areas, PROBLEMS);
}
