/* kernel test
 * check grid=1,1,1 block=1,1,1
 * arg out out u32[20]
 * arg in in u32[4] range(2,4000000000)
 */

// What lab 7 combines. Each five words of `out` are the five functions' results, in order.

unsigned add_if(unsigned v, unsigned x, unsigned y) { return v + (x < y); }
unsigned subtract_if(unsigned v, unsigned x, unsigned y) { return v - (x < y); }
unsigned sum_plus_if(unsigned a, unsigned b, unsigned x, unsigned y) { return a + b + (x < y); }
unsigned difference_less_if(unsigned a, unsigned b, unsigned x, unsigned y) { return a - b - (x < y); }

// Of the 64-bit sum of two pairs of words. A sum that wraps is below either of its terms.
unsigned high_word(unsigned low_a, unsigned high_a, unsigned low_b, unsigned high_b) {
    return high_a + high_b + (low_a + low_b < low_a);
}

static void try(unsigned *out, unsigned a, unsigned b, unsigned x, unsigned y) {
    out[0] = add_if(a, x, y);
    out[1] = subtract_if(a, x, y);
    out[2] = sum_plus_if(a, b, x, y);
    out[3] = difference_less_if(a, b, x, y);
    out[4] = high_word(x, a, y, b);
}

__global__ void test(unsigned *out, const unsigned *in) {
    try(out, in[0], in[1], in[2], in[3]);
    try(out + 5, in[0], in[1], in[3], in[2]);
    try(out + 10, in[0], in[1], in[2], 0);
    try(out + 15, in[0], in[1], in[2], -in[2]);
}
