// Parsing goes on after a syntax error, and one slip draws one message.
// RUN: not minicc -fsyntax-only %s 2>&1 | FileCheck %s -implicit-check-not='{{: (error|warning): }}'

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected ';'
int forgot_semicolon(void)

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected ')'
int a = (1 + 2;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected '}' before '2'
int b[] = { 1 2 };

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unknown type name 'unsinged'; did you mean 'unsigned'?
unsinged c;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unknown type name 'widget'
struct s { widget *w; int n; };

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected an expression before ')'
void f(struct s *p) { p->w = 0; c = b[0]; if (p->n +) { return; } else { a++; } }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected an expression before ';'
void g(void) { for (int i = 0; i < ; i++) a++; a-- ; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected a statement before 'else'
void h(void) { else a++; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected ';'
void i(void) { a = 1 }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: stray '@' in program
int j = 1 @ 2;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unexpected character '“' (U+201C)
int k = “1”;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: missing terminating " character
char *l = "open;

int m;

struct unfinished { int n; }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected ';' after the definition of 'struct unfinished'
int p(struct unfinished *it) { return it->n; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unknown type name 'FILE'; include <stdio.h>
void q(void) { FILE *file = 0; file++; }

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: use of undeclared identifier 'still_checked'
int n = still_checked;

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected '}' at the end of the input
void o(void) {
