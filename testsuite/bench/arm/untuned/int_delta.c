/* Codes readings as differences and runs, and decodes them again. */
#include "bench.h"

enum { COUNT = 4000 };

static int encode(const int16_t *in, int count, int8_t *out) {
    int size = 0, last = 0;
    for (int i = 0; i < count;) {
        int change = in[i] - last, run = 0;
        while (i + run < count && run < 100 && in[i + run] == last)
            run++;
        if (run > 1) {
            out[size++] = -127, out[size++] = run;
            i += run;
            continue;
        }
        if (change < -126 || change > 127)
            out[size++] = -128, out[size++] = change >> 8;
        out[size++] = change;
        last = in[i++];
    }
    return size;
}

static uint32_t decode(const int8_t *in, int size, int16_t *out) {
    int16_t value = 0, *start = out;
    for (const int8_t *end = in + size; in < end;) {
        int code = *in++;
        if (code == -127)
            for (int run = *in++; run > 0; run--)
                *out++ = value;
        else if (code == -128)
            *out++ = value += in[0] * 256 + (uint8_t)in[1], in += 2;
        else
            *out++ = value += code;
    }
    return out - start;
}

void workload(void) {
    static int16_t readings[COUNT], copy[COUNT];
    static int8_t packed[3 * COUNT];
    fill_bytes(readings, sizeof readings);
    for (int i = 1; i < COUNT; i++)
        readings[i] = readings[i - 1] + (readings[i] & 1 ? 0 : readings[i] / 200);
    uint32_t size = encode(readings, COUNT, packed), count = decode(packed, size, copy);
    output_u32((uint32_t[]){size, count, copy[COUNT / 2], copy[COUNT - 1]}, 4);
}
