/* kernel test
 * check grid=1,1,1 block=1,1,1
 * arg out out u32[16]
 * arg x in f32[2] uniform(1,2)
 */

// What lab 5 selects for. Each result goes to a word of `out`, counted from 0.

void floats(volatile float *out, float x) {
    out[0] = x * 0.5f;
    out[1] = x + -4.0f;
    out[2] = x * 0.0f;
    out[3] = x * 0.15915494f;
    out[4] = x * 0x1p-143f; // Its bits are 64.
    out[5] = x * 0x1p-149f; // Its bits are 1.
    out[6] = x * -0.0f;
    out[7] = x + 64.0f;
    out[8] = x + 3.0f;
    out[9] = x * 0x1.ep-136f; // Its bits are 0x3c00, as those of the half 1.0 are.
}

void halves(volatile float *out, half x) {
    out[10] = x + 1.0f16;
    out[11] = x * -2.0f16;
    out[12] = x * 0x1p-20f16; // Its bits are 16.
    out[13] = x * 0.15915494f16;
    out[14] = x + 16.0f16;
    out[15] = x * -0.0f16;
}

__global__ void test(unsigned *out, const float *x) {
    floats((float *)out, x[0]);
    halves((float *)out, x[1]);
}
