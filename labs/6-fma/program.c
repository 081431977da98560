/* kernel test
 * check grid=1,1,1 block=1,1,1
 * arg out out f32[12]
 * arg in in i32[6] range(2,60)
 */

// What lab 6 fuses. The values are small integers, so a result is the same fused or not.

float sum(float a, float b, float c) { return c + a * b; }
float difference(float a, float b, float c) { return a * b - c; }
float reversed(float a, float b, float c) { return c - a * b; }
float dot(float a, float b, float c, float d) { return a * b + c * d; }

float left_is_shared(float a, float b, float c, float d) {
    float ab = a * b;
    return ab * (ab - c * d);
}

float right_is_shared(float a, float b, float c, float d) {
    float cd = c * d;
    return cd * (a * b - cd);
}

// c * d has two uses, and the other products have three each.
void shared_by_two(float a, float b, float c, float d, float e, float f, volatile float *out) {
    float ab = a * b, cd = c * d, ef = e * f;
    out[0] = ab, out[1] = ab, out[2] = ef, out[3] = ef;
    out[4] = ab + cd;
    out[5] = ef + cd;
}

__global__ void test(float *out, const int *in) {
    float a = in[0], b = in[1], c = in[2], d = in[3];
    out[0] = sum(a, b, c);
    out[1] = difference(a, b, c);
    out[2] = reversed(a, b, c);
    out[3] = dot(a, b, c, d);
    out[4] = left_is_shared(a, b, c, d);
    out[5] = right_is_shared(a, b, c, d);
    shared_by_two(a, b, c, d, in[4], in[5], out + 6);
}
