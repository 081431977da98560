// What lab 4 promotes. The operands lie at or near ties, where a second rounding shows.
int printf(const char *, ...);

half add(half x, half y) { return x + y; }
half multiply(half x, half y) { return x * y; }
half divide(half x, half y) { return x / y; }
half from_int(int n) { return n; }
half from_double(double x) { return x; }
half fused(half x, half y, half z) { return __builtin_fmaf16(x, y, z); }

#define SHOW(call) printf(#call " = %a\n", (double)call)

int main(void) {
    SHOW(add(2048, 1));
    SHOW(add(2050, 1));
    SHOW(add(65504, 16));
    SHOW(multiply(3, 683));
    SHOW(multiply(0x1p-14, 0x1.8p-10));
    SHOW(divide(1, 3));
    SHOW(from_int(2049));
    SHOW(from_int(-2051));
    SHOW(from_double(2049 + 0x1p-30));
    SHOW(fused(3, 683, 0x1p-24));
    return 0;
}
