// One small fact on each line. A test's exit status is the number of facts that are false.
int printf(const char *, ...);

static int failures;

static void check(long long got, long long want, const char *text, int line) {
    if (got != want) {
        printf("line %d: %s is %lld, not %lld\n", line, text, got, want);
        failures++;
    }
}

#define IS(want, ...) check((__VA_ARGS__), (want), #__VA_ARGS__, __LINE__)
#define HAS_TYPE(type, ...) _Static_assert(_Generic((__VA_ARGS__), type: 1, default: 0), #__VA_ARGS__)
// The same value, but unknown to the compiler.
#define OPAQUE(value) (*(volatile __typeof__(value) *)&(__typeof__(value)){ value })
