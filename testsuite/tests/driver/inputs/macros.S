# A comment, which isn't a directive.
#include <limits.h>

#define RETURNS(name, value) .globl name; .type name, %function; name: .L##name: mov r0, # (value); bx lr

    .syntax unified
    .thumb
#ifdef __ASSEMBLER__
RETURNS(bits, CHAR_BIT + EXTRA + extra)   // It's C's comment.
#endif

.macro twice register
    add \register, \register  @ It's the assembler's.
.endm
    twice r0
#ifdef BROKEN
    no_such_instruction
#endif
