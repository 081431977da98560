/* Moves vertices by a matrix, and divides by depth. */
#include "bench.h"

enum { VERTICES = 240 };

struct vertex { f16 x, y, z; };

static f16 row_times(const f16 row[4], struct vertex v) { return row[0] * v.x + row[1] * v.y + row[2] * v.z + row[3]; }

void workload(void) {
    static union { struct vertex at[VERTICES]; f16 numbers[3 * VERTICES]; } mesh;
    static f16 matrix[3][4], screen[VERTICES][2];
    fill_f16(mesh.numbers, 3 * VERTICES, 1);
    fill_f16(matrix[0], 12, 0);
    for (int i = 0; i < VERTICES; i++) {
        f16 scale = 90 / (9 + row_times(matrix[2], mesh.at[i]));
        screen[i][0] = 64 + scale * row_times(matrix[0], mesh.at[i]);
        screen[i][1] = 48 - scale * row_times(matrix[1], mesh.at[i]);
    }
    output_f16(screen[0], 2 * VERTICES);
}
