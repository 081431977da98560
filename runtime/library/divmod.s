@ The 64-bit divisions that give the quotient in r0:r1, and the remainder in r2:r3. C cannot.

    .include "routine.inc"

.macro with_remainder name, divide
routine \name
    save    r0, r1, r2, r3, r4, lr
    bl      \divide
    ldrd    r2, r3, [sp, #8]            @ the divisor
    umull   r4, ip, r0, r2
    mla     ip, r0, r3, ip
    mla     ip, r1, r2, ip
    ldrd    r2, r3, [sp], #16           @ the dividend
    stack_holds r4, lr
    subs    r2, r2, r4
    sbc     r3, r3, ip
    pop     {r4, pc}
end_routine \name
.endm

with_remainder __aeabi_uldivmod, __udivdi3
with_remainder __aeabi_ldivmod, __divdi3
