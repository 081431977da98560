// The constraints on statements and function definitions.
// RUN: not minicc -fsyntax-only %s 2>&1 | FileCheck %s -implicit-check-not='{{: (error|warning): }}'

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'break' is not in a loop or a switch
void a(void) { break; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'continue' is not in a loop
void b(int n) { switch (n) { default: continue; } }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'case' is not in a switch
void c(void) { case 1:; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: duplicate case value 3
void d(int n) { switch (n) { case 1 ... 5: case 3:; } }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a case's value must be an integer constant
void e(int n) { switch (n) { case n:; } }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a switch needs an integer, not 'float'
void f(float x) { switch (x) {} }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: use of undeclared label 'finsh'; did you mean 'finish'?
void g(void) { goto finsh; finish:; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: redefinition of label 'twice'
void h(void) { twice: twice:; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cannot jump into the scope of a variable-length array
void i(int n) { goto past; int array[n]; past:; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: cannot jump into a statement expression
void j(void) { goto in; ({ in:; }); }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: void function 'k' should not return a value
void k(void) { return 1; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: function 'l' should return a value
int l(void) { return; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a condition must be a scalar
void m(struct { int x; } s) { if (s) {} }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: conflicting types for 'n'
int n() { return 0; } int n(int);

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: '[*]' is not allowed in a function's definition
void o(int array[*]) {}

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'main' cannot be inline
inline int main(void) {}
