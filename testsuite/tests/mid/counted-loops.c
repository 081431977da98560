// Strength reduction and partial unrolling must get every trip count right, at the ends of a type's range too.
// RUN: minicc -O2 -emit-ir -verify-each %s | FileCheck %s
// RUN: run-arm %s
#include <limits.h>
#define APART __attribute__((noinline))

// A pointer steps down the column, and the loop has no multiplication left.
// CHECK-LABEL: function @column
// CHECK: {{b[0-9]+\(}}
// CHECK-NOT: imul
// CHECK-LABEL: function @asked
APART int column(const int *cells, int width, int height) {
    int sum = 0;
    for (int y = 0; y < height; y++) sum += cells[y * width + 1];
    return sum;
}

// CHECK-COUNT-4: store volatile
// CHECK-NOT: store
// CHECK-LABEL: function @refused
APART void asked(volatile int *port) {
#pragma unroll 4
    for (int i = 0; i < 300; i++) *port = i;
}

// CHECK: store volatile
// CHECK-NOT: store
// CHECK-LABEL: function @common_length
APART void refused(volatile int *port) {
#pragma GCC unroll 1
    for (int i = 0; i < 4; i++) *port = i;
}

APART int common_length(const char *a, const char *b, int most) {
    int i = 0;
    while (i < most && i < 5 && a[i] == b[i]) i++;
    return i;
}

APART int next_match(const short *cells, int from, int n, int wanted) {
    for (int i = 0; i < n; i++)
        if (i != 1 && cells[from + i - 1] == wanted) return i;
    return -1;
}

unsigned char table[64];
int failures;

// The twin's counter is volatile, so no pass touches its loop.
#define LOOP(name, counter, type, test, step)                     \
    APART unsigned name(type from, type to) {                     \
        unsigned hash = 0;                                        \
        const unsigned char *next = table;                        \
        for (counter type i = from; i test to; i += step)         \
            hash = hash * 3 + *next++ + table[(unsigned)i - (unsigned)from + 32]; \
        return hash;                                              \
    }
#define TWINS(name, type, test, step) LOOP(name, , type, test, step) LOOP(name##_twin, volatile, type, test, step)
TWINS(up_int_1, int, <, 1)
TWINS(up_int_3, int, <=, 3)
TWINS(down_int_2, int, >, -2)
TWINS(until_int, int, !=, 1)
TWINS(up_unsigned_4, unsigned, <, 4)
TWINS(down_unsigned_1, unsigned, >, -1)

// A byte is far from where a counter wraps, so these are counted too.
APART int up_to_byte(int from, unsigned char to) {
    int sum = 0;
    for (int i = from; i <= to; i += 2) sum += table[i & 63] != 0;
    return sum;
}

APART int down_to_byte(int from, unsigned char to) {
    int sum = 0;
    for (int i = from; i >= to; i--) sum += table[i & 63] != 0;
    return sum;
}

#define COMPARE(name, from, to) failures += name(from, to) != name##_twin(from, to)

int main(void) {
    for (int i = 0; i < 64; i++) table[i] = i * 37 + 1;
    for (int n = -2; n < 20; n++) {
                failures += up_to_byte(255 - n, 255) != (n < 0 ? 0 : n / 2 + 1) || down_to_byte(n, 0) != (n < 0 ? 0 : n + 1);
        static const int starts[] = {INT_MIN + 2, -7, 5, INT_MAX - 23};
        for (int k = 0; k < 4; k++) {
            int low = starts[k], high = low + n;
            COMPARE(up_int_1, low, high), COMPARE(up_int_3, low, high), COMPARE(down_int_2, high, low);
            COMPARE(up_unsigned_4, low + 0x80000000u, high + 0x80000000u);
            COMPARE(down_unsigned_1, high + 0x80000000u, low + 0x80000000u);
            if (n >= 0) COMPARE(until_int, low, high);
        }
    }
        for (int most = -1; most < 8; most++)
        failures += common_length("abcdefg", "abcdefg", most) != (most < 0 ? 0 : most > 5 ? 5 : most);
    failures += next_match((short[]){7, 0, 7, 0, 7}, 2, 4, 7) != 3;
    int cells[12] = {0, 1, 0, 0, 2, 0, 0, 4, 0, 0, 8}, last, fourth;
    asked(&last), refused(&fourth);
    return failures || column(cells, 3, 4) != 15 || column(0, 3, -1) != 0 || last != 299 || fourth != 3;
}
