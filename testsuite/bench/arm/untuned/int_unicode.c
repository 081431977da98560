/* Writes code points as UTF-8, reads them back with checks, and counts them by length. */
#include "bench.h"

enum { COUNT = 2500 };

static uint8_t *put(uint8_t *out, uint32_t point) {
    int extra = (point > 0x7f) + (point > 0x7ff) + (point > 0xffff);
    *out++ = (extra ? 0xff80 >> extra : 0) | point >> 6 * extra;
    while (extra--)
        *out++ = 0x80 | (point >> 6 * extra & 63);
    return out;
}

static int get(const uint8_t *in, uint32_t *point) {
    int length = in[0] < 0x80 ? 1 : in[0] < 0xc0 ? 0 : in[0] < 0xe0 ? 2 : in[0] < 0xf0 ? 3 : 4;
    *point = length == 1 ? in[0] : in[0] & 0x7f >> length;
    for (int i = 1; i < length; i++) {
        if ((in[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (in[i] & 63);
    }
    return *point >= 0xd800 && *point <= 0xdfff ? 0 : length;
}

void workload(void) {
    static uint32_t points[COUNT], counts[6];
    static uint8_t text[4 * COUNT];
    fill_bytes(points, sizeof points);
    uint8_t *end = text;
    for (int i = 0; i < COUNT; i++)
        end = put(end, points[i] >> (12 + points[i] % 20));
    for (const uint8_t *p = text; p < end;) {
        uint32_t point;
        int length = get(p, &point);
        counts[length]++;
        counts[5] += point;
        p += length ? length : 1;
    }
    output_u32(counts, 6);
}
