// RUN: run-arm %s
// A floating literal is rounded once, from its exact value to the type its suffix names, and
// has that value in every expression.
#include "check.h"

// The same literal as an operand, and as the initializer of an object read at run time.
#define LITERAL(T, view, want, x) do { static volatile T v = x; CHECK(view(x), want); CHECK(view(v), want); } while (0)

int main(void) {
  LITERAL(_Float16, bits_h, 0x4f61, 29.523437499999999999999999999999f16);
  LITERAL(_Float16, bits_h, 0x5091, 36.515625000000000000000000000001f16);
  LITERAL(_Float16, bits_h, 0x4f15, 28.335937499999999999999999999999f16);
  LITERAL(_Float16, bits_h, 0x5721, 114.031250000000000000000000000001f16);
  LITERAL(_Float16, bits_h, 0x7bff, 65519.99999999999999999f16);
  LITERAL(_Float16, bits_h, 0x0001, 2.98023223876953125000001e-8f16);
  LITERAL(_Float16, bits_h, 0x3c01, 0x1.002000000000000001p0f16);
  LITERAL(float, bits_f, 0x410c7639, 8.77886343002319335937499999999999f);
  LITERAL(float, bits_f, 0x41618521, 14.09500169754028320312500000000001f);
  LITERAL(float, bits_f, 0x00000001, 7.00649232162408535461864791645e-46f);
  LITERAL(double, bits_d, 0x42e01e7cb9ac3fdf, 141785020850686.9531250000000000000000000000000000000001);
  LITERAL(double, bits_d, 0x0000000000000001, 2.4703282292062328e-324);
  LITERAL(double, bits_d, 0x44b52d02c7e14af6, 1e23);
  volatile _Float16 tenth = 0.1f16;
  CHECK(tenth == 0.1f16, 1);
  CHECK(bits_d(0.1f16), 0x3fb9980000000000);
  return failures != 0;
}
