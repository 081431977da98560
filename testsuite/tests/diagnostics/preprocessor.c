// The constraints on directives and macro calls.
// RUN: not minicc -fsyntax-only %s 2>&1 | FileCheck %s -implicit-check-not='{{: (error|warning): }}'

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: invalid preprocessing directive '#inclde'; did you mean 'include'?
#inclde <stddef.h>

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: duplicate macro parameter
#define A(x, x)

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: '#' is not followed by a macro parameter
#define B(x) # y

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: '##' cannot be at either end of a macro
#define C ## x

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: __VA_ARGS__ needs a macro whose last parameter is '...'
#define STRAY(x) f(__VA_ARGS__)

#define JOIN(a, b) a ## b

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: too few arguments to macro 'JOIN': expected 2, have 1
int a = JOIN(1);

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: pasting '-' and '1' does not give a valid token
int b = JOIN(-, 1);

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: #endif without #if
#endif

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected a value in preprocessor expression
#if 1 +

#endif

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: #error stop here
#error stop here

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: #if without #endif
#ifdef JOIN
