// What -Wall finds, and what it rightly leaves alone.
// RUN: minicc -fsyntax-only -Wall -Wdouble-promotion %s 2>&1 | FileCheck %s -implicit-check-not='{{: (error|warning): }}'

int printf(const char *, ...); _Noreturn void stop(void); void fill(int *);

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: unused function 'a' [-Wunused-function]
static void a(void) {}

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: unused variable 'idle' [-Wunused-variable]
void b(void) { int idle; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: variable 'x' is uninitialized here [-Wuninitialized]
int c(void) { int x; return x; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: variable 'x' may be uninitialized here
int d(int n) { int x; if (n) x = 1; return x; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: variable 'sum' is uninitialized here
int e(int n) { int sum; while (n--) sum += n; return n; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: function 'f' can reach its end without returning a value
int f(int n) { if (n) return 1; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: '%5d' needs 'int', but the argument is 'long' [-Wformat]
void g(long n) { printf("%5d\n", n); }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: there is no argument for '%*s'
void h(void) { printf("%*s", 1); }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: an assignment is used as a condition
void i(int n) { if (n = 1) stop(); }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: the statement has no effect
void j(int n) { n == 1; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: implicit conversion from 'float' to 'double' [-Wdouble-promotion]
float k(float x) { return x * 0.5; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: the constant is too large for '_Float16', and becomes infinity [-Wliteral-range]
half l = 70000.0f16;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: the constant is too large for 'half', and becomes infinity [-Woverflow]
half m = 1e5f;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: returning the address of local variable 'x'
int *n(void) { int x = 0; return &x; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: returning 'const char *' from a function that returns 'char *' discards qualifiers
char *o(const char *s) { return s; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: the result, 2147483648, overflows 'int'
int p = 2147483647 + 1;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'packed' has no effect here
typedef struct { char c; int i; } q __attribute__((packed));

int guarded(int n) { int x, y; fill(&y); if (n) x = 1; fill(0); return n ? x + y : 0; }

int ends(int n) { if (n) return 1; stop(); }

int endless(void) { while (1) fill(0); }

void formats(short s) { printf("%hd %zu %p %%", s, sizeof s, (void *)0); }

#pragma GCC diagnostic ignored "-Wunused-variable"

void excused(void) { int idle; }
