// What lab 2 rewrites. The values are ordinary ones, so every identity holds for them.
int printf(const char *, ...);

float plus_zero(float x) { return x + 0.0f; }
float plus_opposite(float x) { return x + -x; }
int at_most_itself(float x) { return x <= x; }
float times_zero(float x) { return x * 0.0f; }

int main(void) {
    for (float x = 0.5f; x < 100; x *= 7) {
        printf("plus_zero(%g) = %g\n", x, plus_zero(x));
        printf("plus_opposite(%g) = %g\n", x, plus_opposite(x));
        printf("at_most_itself(%g) = %d\n", x, at_most_itself(x));
        printf("times_zero(%g) = %g\n", x, times_zero(x));
    }
    return 0;
}
