#define FACTOR 3

#ifndef __ASSEMBLER__
_Float16 scale(_Float16 x);
int twice(int x);
#endif
