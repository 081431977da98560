@ The common paths of double, whose operands come in r1:r0 and r3:r2, high word first.
@
@ Addition and multiplication work as float's do, in fast-float.s.

    .include "routine.inc"

routine __aeabi_drsub
    eor     r1, r1, #0x80000000
    b       __aeabi_dadd
end_routine __aeabi_drsub

@ Shifts r3:r2 right by r5, into r3:r2:ip. ip holds 32 - r5, which is not negative.
.macro align_near
    lsl     lr, r3, ip
    lsl     ip, r2, ip
    lsrs    r2, r5
    orr     r2, r2, lr
    lsrs    r3, r5
.endm

.macro round_and_return
    carry_if_rounds_up r0, ip, r3
    adcs    r0, r0, #0
    adc     r1, r1, #0
    pop     {r4, r5, pc}
.endm

routine __aeabi_dsub, __subdf3
    eor     r3, r3, #0x80000000
entry __aeabi_dadd, __adddf3
    lsl     ip, r1, #1
    cmp     ip, r3, lsl #1
    bhi     2f
    bne     1f
    cmp     r0, r2
    bhs     2f
1:  mov     ip, r0
    mov     r0, r2
    mov     r2, ip
    mov     ip, r1
    mov     r1, r3
    mov     r3, ip
2:  add     ip, r1, #64 << 20           @ is a within 64 binades of either end?
    tst     ip, #0x78000000
    beq     .Ladd_rare
    save    r4, r5, lr
    lsrs    r4, r1, #20                 @ a's sign and exponent
    sub     r5, r4, r3, lsr #20         @ the distance, with bit 11 set if the signs differ
    significand r3, 20
    rsbs    ip, r5, #32
    blo     .Lopposite_or_far
    align_near
.Ladd:
    adds    r0, r2
    adcs    r1, r3
    cmp     r4, r1, lsr #20
    beq     .Ladd_round
    adds    r4, #1                      @ halve the part that lies in the next binade
    adds    r1, r1, r4, lsl #20
    rrxs    r1, r1
    rrxs    r0, r0
    rrxs    ip, ip
    it      cs
    orrcs   ip, ip, #1
.Ladd_round:
    round_and_return
.Lopposite_or_far:
    ubfx    ip, r5, #0, #11
    rsbs    ip, ip, #32
    blo     .Lfar
    align_near
.Lsubtract:
    rsbs    ip, ip, #0
    sbcs    r0, r2
    sbcs    r1, r3
    cmp     r4, r1, lsr #20
    beq     .Ladd_round
    ubfx    r1, r1, #0, #20
.Lnormalize:
    cbz     r1, .Lhigh_word_cancelled
    clz     r3, r1
    subs    r3, #11
    rsb     r2, r3, #32
    lsls    r1, r3
    lsr     r5, r0, r2
    orrs    r1, r5
    lsls    r0, r3
    lsr     r5, ip, r2
    orrs    r0, r5
    lsl     ip, ip, r3
    mvns    r3, r3
    adds    r4, r3
    add     r1, r1, r4, lsl #20
    round_and_return
.Lhigh_word_cancelled:
    orrs    r2, r0, ip
    beq     .Ladd_done
    lsrs    r1, r0, #12
    lsls    r0, #20
    orr     r0, r0, ip, lsr #12
    mov     ip, #0
    subs    r4, #20
    b       .Lnormalize
.Lfar:
    cmn     ip, #54 - 32                @ less than a quarter of a's last place cannot move it
    blt     .Ladd_done
    add     lr, ip, #32
    rsb     ip, ip, #0
    lsls    r5, #21                     @ C: whether the signs differ
    lsl     r5, r2, lr
    lsr     r2, r2, ip
    cbz     r5, 1f
    orr     r2, r2, #1
1:  lsl     lr, r3, lr
    lsr     r3, r3, ip
    orr     ip, r2, lr
    mov     r2, r3
    mov     r3, #0
    bcc     .Ladd
    b       .Lsubtract
.Ladd_done:
    pop     {r4, r5, pc}
.Ladd_rare:
    stack_holds
    b       __minicc_add_f64
end_routine __aeabi_dadd

routine __aeabi_dmul, __muldf3
    save    r4, r5, lr
    unless_both_moderate r1, r3, r4, r5, .Lmultiply_rare
    lsr     ip, r1, #20
    add     ip, ip, r3, lsr #20
    significand r1, 20
    significand r3, 20
    umull   lr, r4, r0, r2
    movs    r5, #0
    umlal   r4, r5, r0, r3
    umlal   r4, r5, r1, r2
    movs    r2, #0
    umlal   r5, r2, r1, r3              @ the product is r2:r5:r4:lr
    cmp     r2, #1 << 9
    adc     ip, ip, #0x1000 - 1024
    bcs     1f
    adds    r4, r4
    adcs    r5, r5
    adcs    r2, r2
1:  lsls    r1, r2, #11
    orr     r1, r1, r5, lsr #21
    lsls    r0, r5, #11
    orr     r0, r0, r4, lsr #21
    lsls    r4, #11
    cmp     lr, #1
    adc     r4, r4, #0
    carry_if_rounds_up r0, r4, r3
    adcs    r0, r0, #0
    adc     r1, r1, ip, lsl #20
    pop     {r4, r5, pc}
.Lmultiply_rare:
    restore r4, r5, lr
    b       __minicc_mul_f64
end_routine __aeabi_dmul

@ The next `bits` bits of r1:r0 / r3:r2, whose reciprocal is in r4. As in arithmetic.h, the digit is
@ never too large, and too small by less than two.
.macro quotient_digit digit, bits
    lsls    r5, r1, #10
    orr     r5, r5, r0, lsr #22
    umull   r5, r6, r5, r4
    lsr     \digit, r6, #30 - \bits
    lsls    r1, #\bits
    orr     r1, r1, r0, lsr #32 - \bits
    mls     r1, \digit, r3, r1
    umull   r5, r6, \digit, r2
    rsbs    r0, r5, r0, lsl #\bits
    sbcs    r1, r6
.endm

routine __aeabi_ddiv, __divdf3
    save    r4, r5, r6, lr
    unless_both_moderate r1, r3, r4, r5, .Ldivide_rare
    lsr     ip, r1, #20
    sub     ip, ip, r3, lsr #20
    significand r1, 20
    significand r3, 20
    cmp     r0, r2
    sbcs    r4, r1, r3
    adc     ip, ip, #1020
    bcs     1f
    adds    r0, r0
    adcs    r1, r1
    @ 2^63 / (d + 1), for the divisor's leading word d: 15 bits by division, then a step of Newton's
    @ iteration. Each rounds down, and the result is low by less than 3 parts in 2^30.
1:  lsls    r5, r3, #11
    orr     r5, r5, r2, lsr #21
    lsrs    r6, r5, #16
    adds    r6, #1
    mov     r4, #-1
    udiv    r4, r4, r6
    lsls    r4, #15
    mov     lr, r4
    movs    r6, #0
    umlal   lr, r6, r4, r5
    mvns    r6, r6
    lsls    r6, #1
    umull   r5, r6, r4, r6
    adds    r4, r6
    quotient_digit lr, 27
    quotient_digit r4, 26
    cmp     r0, r2
    sbcs    r1, r3
    adc     r4, r4, #1                  @ correct the digit, and round: a normal quotient never ties
    lsrs    r4, #1
    lsl     r1, ip, #20
    adds    r0, r4, lr, lsl #25
    adc     r1, r1, lr, lsr #7
    add     r1, r1, #1 << 20            @ the bias was one short, to fit an immediate
    pop     {r4, r5, r6, pc}
.Ldivide_rare:
    restore r4, r5, r6, lr
    b       __minicc_div_f64
end_routine __aeabi_ddiv

@ Branches unless, as unsigned integers, x < y, or with `or_equal`, x <= y.
.macro unless_below or_equal, x_low, x_high, y_low, y_high, label
    .if \or_equal
    cmp     \y_low, \x_low
    sbcs    ip, \y_high, \x_high
    bcc     \label
    .else
    cmp     \x_low, \y_low
    sbcs    ip, \x_high, \y_high
    bcs     \label
    .endif
.endm

@ Numbers of one sign are ordered as their bits are; negative ones in reverse. Where a zero or a NaN
@ may upset that, `three_way` decides, and `to_sign` moves its verdict into the sign bit.
.macro less name, or_equal, a_low, a_high, b_low, b_high, three_way, to_sign
routine \name
    orrs    ip, \a_high, \b_high
    bpl     1f
    lsls    ip, ip, #1
    beq     4f
    unless_below \or_equal, \b_low, \b_high, \a_low, \a_high, 3f
    cmn     \a_high, #1 << 20
    bcc     2f
    b       4f
1:  unless_below \or_equal, \a_low, \a_high, \b_low, \b_high, 3f
2:  cmn     \b_high, #1 << 20
    bvs     4f
    movs    r0, #1
    bx      lr
3:  movs    r0, #0
    bx      lr
4:  save    r4, lr
    bl      \three_way
    \to_sign
    lsrs    r0, #31
    pop     {r4, pc}
end_routine \name
.endm

less __aeabi_dcmplt, 0, r0, r1, r2, r3, __cmpdf2
less __aeabi_dcmple, 1, r0, r1, r2, r3, __cmpdf2, "subs r0, #1"
less __aeabi_dcmpgt, 0, r2, r3, r0, r1, __gedf2, "negs r0, r0"
less __aeabi_dcmpge, 1, r2, r3, r0, r1, __gedf2, "mvns r0, r0"
compare_into_flags __cmpdf2, add, __aeabi_cdcmple, __aeabi_cdcmpeq
compare_into_flags __gedf2, rsb, __aeabi_cdrcmple
