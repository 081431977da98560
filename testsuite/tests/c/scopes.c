// Whether a name is a type depends on the scope, to the very token.
// RUN: run-arm %s -w
#include "inputs/check.h"

typedef int T;
struct T { T T; const T : 3; };
int takes_function(int (T));
int parameter(T T) { return T * 2; }
T after_parameter;
int (*returns_pointer(int T))(int) { return T ? parameter : 0; }
int half = 7, bool = 8;

int main(void) {
    { T T = sizeof(T), again = T * 2; IS(8, again); }
    T back = 1;
    for (int T = 0; T < 1; T++)
        if (T) back = 0;
    T *pointer = &back;
    { enum { T = 5, U = T + 1 }; IS(6, U); }
    { unsigned (T) = 3; IS(3, T); }
    goto T;
    *pointer = 0;
T:
    T labelled = *pointer;
    IS(1, labelled);
    { struct T; struct T { char c; }; IS(1, sizeof(struct T)); }
    IS(8, sizeof(struct T));
    IS(6, returns_pointer(1)(3));
    IS(15, half + bool);
    if (back) if (!back) back = 2; else back = 3;
    IS(3, back);
    return failures;
}
