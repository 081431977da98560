// What lab 9 allocates. There are eight registers for values to live in.
int printf(const char *, ...);

// Many values, and few at a time.
unsigned mix(unsigned x, unsigned y) {
    x = (x ^ x >> 16) * y, y += x;
    x = (x ^ x >> 13) * y, y ^= x;
    x = (x ^ x >> 11) * y, y -= x;
    return x + y;
}

// `factor` is last mentioned early in the loop, and is needed again each time round.
unsigned series(unsigned n, unsigned factor) {
    unsigned sum = 1;
    while (n != 0) {
        sum *= factor;
        sum = (sum ^ n) + (sum >> 3) + (n << 2) * (sum | n);
        n--;
    }
    return sum;
}

// Ten values wait outside the loop, and it needs registers of its own.
unsigned crowded(const unsigned *in, unsigned n) {
    unsigned a = in[0], b = in[1], c = in[2], d = in[3], e = in[4];
    unsigned f = in[5], g = in[6], h = in[7], i = in[8], j = in[9];
    unsigned sum = 0;
    for (unsigned k = 0; k < n; k++)
        sum = sum * 3 + in[k];
    return ((((sum * a + b) * c + d) * e + f) * g + h) * i + j;
}

int main(void) {
    static const unsigned in[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};
    for (unsigned n = 1; n < 10; n += 4) {
        printf("mix(%u, 77777) = %u\n", n, mix(n, 77777));
        printf("series(%u, 7) = %u\n", n, series(n, 7));
        printf("crowded(in, %u) = %u\n", n, crowded(in, n));
    }
    return 0;
}
