@ The common paths of float, whose operands come in r0 and r1.

    .include "routine.inc"

routine __aeabi_frsub
    eor     r0, r0, #0x80000000
    b       __aeabi_fadd
end_routine __aeabi_frsub

@ The larger operand, a, stays packed. b's significand is aligned and added straight to its bits,
@ which is all there is to do unless the sum leaves a's binade.
routine __aeabi_fsub, __subsf3
    eor     r1, r1, #0x80000000
entry __aeabi_fadd, __addsf3
    eor     ip, r0, r1
    lsls    r2, r0, #1
    cmp     r2, r1, lsl #1
    itt     lo
    eorlo   r0, ip
    eorlo   r1, ip
    lsrs    r2, r0, #23                 @ a's sign and exponent
    @ Within 32 binades of either end, the sum may not be normal. Elsewhere a zero or subnormal b
    @ needs no test, as it is shifted out altogether.
    add     r3, r2, #32
    tst     r3, #0xc0
    beq     .Ladd_rare
    sub     r3, r2, r1, lsr #23         @ the distance; shifts ignore the signs above its low byte
    significand r1, 23
    rsbs    ip, r3, #32
    lsl     ip, r1, ip                  @ the bits below a's last place
    lsr     r1, r1, r3
    blo     .Lsubtract                  @ the signs differ, or nothing is left of b
    adds    r0, r1
    cmp     r2, r0, lsr #23
    beq     .Ladd_round
    adds    r2, #1                      @ halve the part that lies in the next binade
    adds    r0, r0, r2, lsl #23
    rrxs    r0, r0
    rrx     ip, ip
.Ladd_round:
    carry_if_rounds_up r0, ip, r3
    adc     r0, r0, #0
    bx      lr
.Lsubtract:
    rsbs    ip, ip, #0
    sbcs    r0, r1
    cmp     r2, r0, lsr #23
    beq     .Ladd_round
    lsls    r0, #9                      @ the leading one is gone, so the fraction is all there is
    orrs    r0, r0, ip, lsr #23
    beq     1f
    clz     r3, r0
    lsls    r0, r3
    subs    r2, r3
    subs    r2, #2
    lsls    r2, #23
    add     r0, r2, r0, lsr #8
    lsl     ip, ip, #1                  @ if more than one bit cancelled, the result is exact
    carry_if_rounds_up r0, ip, r3
    adc     r0, r0, #0
1:  bx      lr
.Ladd_rare:
    b       __minicc_add_f32
end_routine __aeabi_fadd

routine __aeabi_fmul, __mulsf3
    unless_both_moderate r0, r1, r2, r3, .Lmultiply_far
.Lmultiply:
    lsrs    r2, r0, #23
    add     r2, r2, r1, lsr #23         @ adding the signs is an exclusive or
    lsls    r0, #8
    orr     r0, r0, #0x80000000
    significand r1, 23
    umull   r3, r0, r0, r1
    cmp     r0, #1 << 23
    sbc     r2, r2, #127
    bcs     1f
    adds    r3, r3
    adcs    r0, r0
1:  carry_if_rounds_up r0, r3, r1
    adc     r0, r0, r2, lsl #23
    bx      lr
.Lmultiply_far:
    unless_both_normal 8, 23, .Lmultiply_rare
    adds    r2, r3
    subs    r2, #126
    cmp     r2, #252
    bls     .Lmultiply
.Lmultiply_rare:
    return_if_product_is_zero 8, 23
    b       __minicc_mul_f32
end_routine __aeabi_fmul

@ One 12-bit digit, in r3, of r0 / r1. arithmetic.h explains the method.
.macro quotient_digit
    lsrs    r3, r0, #9
    mul     r3, r3, ip
    lsrs    r3, #18
    lsls    r0, #12
    mls     r0, r3, r1, r0
.endm

routine __aeabi_fdiv, __divsf3
    unless_both_moderate r0, r1, r2, r3, .Ldivide_far
.Ldivide:
    lsrs    r2, r0, #23
    sub     r2, r2, r1, lsr #23
    significand r0, 23
    significand r1, 23
    cmp     r0, r1
    it      lo
    lsllo   r0, #1
    adc     r2, r2, #125
    lsrs    r3, r1, #8
    adds    r3, #1
    mov     ip, #0x80000000
    udiv    ip, ip, r3
    quotient_digit
    add     r2, r3, r2, lsl #12
    quotient_digit
    cmp     r0, r1
    adc     r3, r3, #1                  @ correct the digit, and round: a normal quotient never ties
    lsls    r2, #11
    add     r0, r2, r3, lsr #1
    bx      lr
.Ldivide_far:
    unless_both_normal 8, 23, .Ldivide_rare
    subs    r2, r3
    adds    r2, #125
    cmp     r2, #252
    bls     .Ldivide
.Ldivide_rare:
    b       __minicc_div_f32
end_routine __aeabi_fdiv

@ Compares a and b as if neither were a NaN and -0 were below +0, for an unsigned condition.
.macro compare_bits a, b
    orr     r2, \a, \b
    eor     r3, \a, r2, asr #31
    eor     ip, \b, r2, asr #31
    cmp     r3, ip
.endm

@ Given that a's bits are not above b's, only these two NaNs are possible.
.macro return_whether_ordered a, b
    cmp     \b, #0x7f800000
    bgt     1f
    cmn     \a, #0x00800000
    bhi     1f
    movs    r0, #1
    bx      lr
1:  movs    r0, #0
    bx      lr
.endm

.macro less name, a, b
routine \name
    compare_bits \a, \b
    bhs     1f
    lsls    r2, #1
    beq     1f
    return_whether_ordered \a, \b
end_routine \name
.endm

.macro less_or_equal name, a, b
routine \name
    compare_bits \a, \b
    bhi     2f
    return_whether_ordered \a, \b
2:  lsls    r2, #1                      @ +0 <= -0
    clz     r0, r2
    lsrs    r0, #5
    bx      lr
end_routine \name
.endm

less __aeabi_fcmplt, r0, r1
less __aeabi_fcmpgt, r1, r0
less_or_equal __aeabi_fcmple, r0, r1
less_or_equal __aeabi_fcmpge, r1, r0
compare_into_flags __cmpsf2, add, __aeabi_cfcmple, __aeabi_cfcmpeq
compare_into_flags __gesf2, rsb, __aeabi_cfrcmple

routine __aeabi_f2iz, __fixsfsi
    ubfx    r2, r0, #23, #8
    rsbs    r2, r2, #127 + 31
    ble     1f
    lsls    r1, r0, #8
    orr     r1, r1, #0x80000000
    lsrs    r1, r2
    eor     r1, r1, r0, asr #31
    sub     r0, r1, r0, asr #31
    bx      lr
1:  b       __minicc_to_i32_f32
end_routine __aeabi_f2iz

routine __aeabi_ui2f, __floatunsisf
    movs    r2, #0
    b       1f
entry __aeabi_i2f, __floatsisf
    asrs    r2, r0, #31
    it      mi
    negmi   r0, r0
    lsls    r2, #8                      @ the sign, above the exponent
1:  cbz     r0, 2f
    clz     r3, r0
    lsls    r0, r3
    subs    r2, r3
    adds    r2, #127 + 30
    lsls    r1, r0, #24
    lsrs    r0, #8
    carry_if_rounds_up r0, r1, r3
    adc     r0, r0, r2, lsl #23
2:  bx      lr
end_routine __aeabi_i2f
