// What minicc does not do is refused, even under -w, and never compiled as something else.
// RUN: not minicc -fsyntax-only -w %s 2>&1 | FileCheck %s -implicit-check-not='{{: (error|warning): }}'

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: attribute 'weakref' is not supported
__attribute__((weakref)) void a(void) {}

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: this type is not supported
__int128 b;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: nested functions are not supported
void c(void) { int nested(void) { return 1; } }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a member cannot have a variable-length array type
void d(int n) { struct { int array[n]; } s; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'asm goto' is not supported
void e(void) { __asm__ goto("" :::: out); out:; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: builtin '__builtin_apply_args' is not supported
void f(void) { __builtin_apply_args(); }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: an atomic 'struct (unnamed)' is not supported
_Atomic struct { char bytes[3]; } g;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: '#pragma STDC FENV_ACCESS ON' is not supported
#pragma STDC FENV_ACCESS ON
