@ Half: conversions, and arithmetic done directly rather than through float.
@
@ A half is the low 16 bits of a register. The high 16 are unspecified, in operands and results.

    .include "routine.inc"

routine __aeabi_h2f, __gnu_h2f_ieee
    add     r1, r0, #1 << 10
    tst     r1, #0x7800                 @ is the exponent field 0 or 31?
    beq     1f
    sxth    r0, r0
    lsls    r0, #13
    bic     r0, r0, #0x70000000
    add     r0, r0, #(127 - 15) << 23
    bx      lr
1:  b       __minicc_from_f16_f32
end_routine __aeabi_h2f

@ Shifts `value` right, and sets C if it must then be rounded up. Taking one off an even value makes
@ a tie round down.
.macro shift_right_rounding value, bits, scratch
    lsrs    \scratch, \value, #\bits + 1
    sbc     \value, \value, #0
    lsrs    \value, #\bits
.endm

routine __aeabi_f2h, __gnu_f2h_ieee
    lsls    r1, r0, #1
    sub     r1, r1, #(127 - 14) << 24
    cmp     r1, #30 << 24
    bhs     1f
    add     r1, r1, #1 << 24
    lsrs    r0, #31
    shift_right_rounding r1, 14, r2
    adc     r0, r1, r0, lsl #15
    bx      lr
1:  b       __minicc_to_f16_f32
end_routine __aeabi_f2h

@ As float's addition, in fast-float.s, but with a in the top of a word and 16 exact bits below it.
@ A b that is shifted further than that is too small to matter. Every case is handled here.
routine __minicc_hsub
    eor     r1, r1, #0x8000
entry __minicc_hadd
    eor     ip, r0, r1
    lsls    r2, r0, #17
    cmp     r2, r1, lsl #17
    itt     lo
    eorlo   r0, ip
    eorlo   r1, ip
    ubfx    r2, r0, #10, #5
    cmp     r2, #31
    beq     .Ladd_not_finite
    ubfx    r3, r1, #10, #5
    cbz     r3, .Ladd_subnormal
    lsls    r1, #21
    orr     r1, r1, #0x80000000
.Lalign:
    subs    r3, r2, r3
    lsrs    r1, r3
    lsls    r3, r0, #16
    lsrs    r0, r3, #26                 @ a's sign and exponent
    lsls    ip, ip, #17
    bcs     .Lsubtract
    add     r1, r3, r1, lsr #5
    cmp     r0, r1, lsr #26
    beq     .Ladd_round
    adds    r0, #1
    cmp     r2, #30
    beq     .Ladd_overflows
    adds    r1, r1, r0, lsl #26         @ halve the part that lies in the next binade
    rrx     r1, r1
.Ladd_round:
    shift_right_rounding r1, 16, r2
    adc     r0, r1, #0
    bx      lr
.Lsubtract:
    sub     r1, r3, r1, lsr #5
    cmp     r0, r1, lsr #26
    beq     .Ladd_round
    lsls    r1, #6                      @ the leading one is gone, so the fraction is all there is
    clz     r3, r1
    adds    r3, #2
    cmp     r2, r3
    blo     .Ladd_tiny
    subs    r0, r3
    subs    r3, #2
    lsls    r1, r3
    lsrs    r1, #5
    shift_right_rounding r1, 16, r2
    adc     r0, r1, r0, lsl #10
    bx      lr
.Ladd_tiny:                             @ a subnormal sum is exact
    subs    r0, r2
    subs    r2, #1
    lsls    r1, r2
    lsrs    r1, #22
    beq     .Ladd_zero
    add     r0, r1, r0, lsl #10
    bx      lr
.Ladd_overflows:
    lsls    r0, #10
    bx      lr
.Ladd_subnormal:
    lsls    r1, #22                     @ no leading one, and the exponent of a field of 1
    cmp     r2, #0
    bne     .Lalign
    lsls    ip, ip, #17                 @ so is a, and then the bits can simply be added
    itt     cc
    addcc   r0, r0, r1, lsr #22
    bxcc    lr
    sub     r0, r0, r1, lsr #22
    lsls    r1, r0, #17
    bne     1f
.Ladd_zero:
    movs    r0, #0
1:  bx      lr
.Ladd_not_finite:
    lsl     ip, ip, #16
    cmp     ip, #0x80000000             @ infinity minus infinity
    it      eq
    orreq   r0, r0, #0x200
    bx      lr
end_routine __minicc_hadd

@ Takes a product or quotient in r3, in [2^20, 2^22), to [2^21, 2^22), and biases the exponent in r2.
@ That becomes the result's field less one. Branches unless that is normal.
.macro normalize bias, label
    cmp     r3, #1 << 21
    it      cc
    lslcc   r3, #1
    adc     r2, r2, #\bias
    cmp     r2, #29
    bhi     \label
.endm

.macro sign_and_second_significand
    eor     ip, r0, r1
    and     ip, ip, #0x8000
    significand r1, 10
.endm

@ The end of a multiplication or division whose result is not normal, from where `normalize` left it.
    .section .text.__minicc_half_out_of_range, "ax", %progbits
    .p2align 1
    .thumb_func
out_of_range:
    .cfi_startproc
    negs    r2, r2
    itt     mi
    orrmi   r0, ip, #0x7c00
    bxmi    lr
    lsr     r0, r3, r2
    lsl     r1, r0, r2
    cmp     r1, r3
    it      ne
    orrne   r0, r0, #1
    shift_right_rounding r0, 11, r1     @ r0 is not zero: it has at least its sticky bit
    adc     r0, r0, ip
    bx      lr
    .cfi_endproc

routine __minicc_hmul
    unless_both_normal 5, 10, .Lmultiply_rare
    adds    r2, r3
    sign_and_second_significand
    significand r0, 10
    mul     r3, r0, r1
    normalize -14, 1f
    add     r3, r3, r2, lsl #21
    shift_right_rounding r3, 11, r1
    adc     r0, r3, ip
    bx      lr
1:  b       out_of_range
.Lmultiply_rare:
    return_if_product_is_zero 5, 10
    b       __minicc_mul_f16
end_routine __minicc_hmul

routine __minicc_hdiv
    unless_both_normal 5, 10, .Ldivide_rare
    subs    r2, r3
    sign_and_second_significand
    lsls    r0, #21
    orr     r0, r0, #0x80000000
    udiv    r3, r0, r1
    normalize 13, 1f
    add     r3, r3, r2, lsl #21
    lsrs    r3, #11                     @ a normal quotient never ties
    adc     r0, r3, ip
    bx      lr
1:  save    r2
    udiv    r2, r0, r1
    mls     r0, r2, r1, r0
    restore r2
    cbz     r0, 2f
    orr     r3, r3, #1
2:  b       out_of_range
.Ldivide_rare:
    b       __minicc_div_f16
end_routine __minicc_hdiv
