/* The shortest ways between all pairs of towns, and the powers of a matrix of counts. */
#include "bench.h"

enum { TOWNS = 24, SIDE = 12 };

static void shorten(uint16_t distance[TOWNS][TOWNS], uint8_t via[TOWNS][TOWNS]) {
    for (int k = 0; k < TOWNS; k++)
        for (int i = 0; i < TOWNS; i++)
            for (int j = 0; j < TOWNS; j++)
                if (distance[i][k] + distance[k][j] < distance[i][j]) {
                    distance[i][j] = distance[i][k] + distance[k][j];
                    via[i][j] = k;
                }
}

static void multiply(uint32_t *product, const uint32_t *a, const uint32_t *b, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            uint32_t sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            product[i * n + j] = sum;
        }
}

void workload(void) {
    static uint16_t distance[TOWNS][TOWNS];
    static uint8_t via[TOWNS][TOWNS];
    static uint32_t counts[2][SIDE * SIDE];
    fill_bytes(distance, sizeof distance);
    shorten(distance, via);
    for (int i = 0; i < SIDE * SIDE; i++)
        counts[0][i] = distance[i / SIDE][i % SIDE] + via[i % SIDE][i / SIDE];
    for (int round = 0; round < 4; round++)
        multiply(counts[~round & 1], counts[round & 1], counts[round & 1], SIDE);
    output_u32(counts[0], SIDE * SIDE);
}
