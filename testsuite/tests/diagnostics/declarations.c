// The constraints on declarations and initializers.
// RUN: not minicc -fsyntax-only %s 2>&1 | FileCheck %s -implicit-check-not='{{: (error|warning): }}'

int twice = 1, counter; struct point { int x; }; struct opaque;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: redefinition of 'twice'
int twice = 2;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: conflicting types for 'counter': 'float' here, and 'int' before
float counter;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'twice' is declared both static and not static
static int twice;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: invalid combination of type specifiers
long short a;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the array's length is negative
int b[-1];

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: an array's length at file scope must be an integer constant
int c[counter];

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a static object's initializer must be a constant
int d = counter;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: too many initializers for 'struct point'
struct point e = { 1, 2 };

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'int[2]' has no such element
int f[2] = { [2] = 1 };

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'point' is already the tag of 'struct point'
union point g;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: duplicate member 'x'
struct h { int x, x; };

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the width of a bit-field of type 'int' must be from 0 to 32
struct i { int wide : 33; };

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a flexible array must be the last member
struct j { int tail[], after; };

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a member cannot have type 'struct opaque', which has no size
struct k { struct opaque inside; };

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a function cannot return 'int[2]'
int l(void)[2];

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: redefinition of 'x'
void m(int x, int x);

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: _Alignas can only raise the alignment
_Alignas(1) int n;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'restrict' needs a pointer to an object
restrict int o;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: static assertion failed: small
static_assert(sizeof(int) == 2, "small");
