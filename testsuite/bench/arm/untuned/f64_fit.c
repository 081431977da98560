/* Fits a cubic by least squares, through the normal equations and a factoring into L D L'. */
#include "bench.h"

enum { FITS = 3, POINTS = 50, TERMS = 4 };

static void solve(double a[TERMS][TERMS], double *b) {
    for (int i = 0; i < TERMS; i++)
        for (int j = 0; j <= i; j++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k] * a[k][k];
            if (j < i) {
                a[i][j] /= a[j][j];
                b[i] -= a[i][j] * b[j];
            }
        }
    for (int i = TERMS - 1; i >= 0; i--) {
        b[i] /= a[i][i];
        for (int k = i + 1; k < TERMS; k++)
            b[i] -= a[k][i] * b[k];
    }
}

void workload(void) {
    static double points[FITS][POINTS][2], normal[FITS][TERMS][TERMS], answers[FITS][TERMS];
    fill_f64(points[0][0], FITS * POINTS * 2, 1);
    for (int f = 0; f < FITS; f++) {
        for (int p = 0; p < POINTS; p++) {
            double x = points[f][p][0], powers[TERMS] = {1, x, x * x, x * x * x};
            for (int i = 0; i < TERMS; i++) {
                answers[f][i] += powers[i] * points[f][p][1];
                for (int j = 0; j <= i; j++)
                    normal[f][i][j] += powers[i] * powers[j];
            }
        }
        solve(normal[f], answers[f]);
    }
    output_f64(answers[0], FITS * TERMS);
}
