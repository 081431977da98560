#include "scale.h"
#include <stdio.h>

int main(void) {
#ifdef __OPTIMIZE__
    printf("optimized ");
#endif
    printf("%g %d\n", (double)scale(1.5), twice(21));
}
