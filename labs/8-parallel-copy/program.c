// What lab 8 allocates. In SSA these assignments are no instructions at all, only arguments of the
// edge that goes back round the loop.
int printf(const char *, ...);

int shift(int n) {
    int a = 1, b = 2, c = 3, d = 4;
    while (n-- > 0) {
        d = c, c = b, b = a, a = n;
    }
    return ((a * 10 + b) * 10 + c) * 10 + d;
}

int fan_out(int n) {
    int a = 1, b = 2, c = 3, d = 4;
    while (n-- > 0) {
        d = b, c = b, b = a, a = n;
    }
    return ((a * 10 + b) * 10 + c) * 10 + d;
}

int swap(int n) {
    int a = 1, b = 2;
    while (n-- > 0) {
        int t = a;
        a = b, b = t;
    }
    return a * 10 + b;
}

int rotate(int n) {
    int a = 1, b = 2, c = 3;
    while (n-- > 0) {
        int t = a;
        a = b, b = c, c = t;
    }
    return (a * 10 + b) * 10 + c;
}

int two_cycles(int n) {
    int a = 1, b = 2, c = 3, d = 4, e = 5;
    while (n-- > 0) {
        int t = a, u = c;
        a = b, b = t, c = d, d = e, e = u;
    }
    return (((a * 10 + b) * 10 + c) * 10 + d) * 10 + e;
}

int main(void) {
    for (int n = 1; n < 4; n++) {
        printf("shift(%d) = %d\n", n, shift(n));
        printf("fan_out(%d) = %d\n", n, fan_out(n));
        printf("swap(%d) = %d\n", n, swap(n));
        printf("rotate(%d) = %d\n", n, rotate(n));
        printf("two_cycles(%d) = %d\n", n, two_cycles(n));
    }
    return 0;
}
