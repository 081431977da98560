// The constraints on expressions.
// RUN: not minicc -fsyntax-only %s 2>&1 | FileCheck %s -implicit-check-not='{{: (error|warning): }}'

struct point { int x, y; unsigned bits : 2; } p, *q; const int fixed; int counter, list[2]; void none(void); int two(int, int);

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: use of undeclared identifier 'countr'; did you mean 'counter'?
int a(void) { return countr; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: no member named 'bitz' in 'struct point'; did you mean 'bits'?
int b(void) { return p.bitz; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'struct point *' is a pointer; did you mean '->'?
int c(void) { return q.x; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: invalid operands to '+' ('struct point' and 'int')
int d(void) { return p + 1; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cannot assign to const variable 'fixed'
void e(void) { fixed = 1; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expression is not assignable
void f(void) { counter + 1 = 2; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cannot assign to an array of type 'int[2]'
void g(void) { list++; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cannot take the address of a bit-field
void *h(void) { return &p.bits; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: too few arguments: expected 2, have 1
int i(void) { return two(1); }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: incompatible types when returning 'void'
int j(void) { return none(); }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cannot dereference 'int'
int k(void) { return *counter; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: invalid operands to '%'
int l(void) { return 1.0 % 2; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: assigning 'int *' to 'struct point *' mixes incompatible pointer types
void m(void) { q = list; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: assigning 'int' to 'struct point *' makes a pointer from an integer
void n(void) { q = 4; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: call to undeclared function 'puts'; include <stdio.h>
void o(void) { puts(""); }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cannot cast 'struct point *' to 'float'
float r(void) { return (float)q; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: mixing '_Float16' with '__bf16' needs a cast
float s(_Float16 x, __bf16 y) { return x + y; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: _Generic has no association for 'double'
int t = _Generic(1.0, int: 1);

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: invalid digit in base-8 constant
int u = 09;
