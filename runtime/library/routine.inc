@ What the assembly files share.
@
@ They hold the common paths, which are worth counting cycles for. An operation that meets a rare
@ case jumps, with its operands intact, to the complete version in C: __minicc_add_f32 and its like.
@
@ They lean on one fact: a float's bits, read as an integer, are linear within a binade, and the
@ binades join up. So a significand can be added to the exponent's field, where its leading one adds
@ 1 to the exponent, and a carry out of rounding does the right thing by itself.

    .syntax unified
    .thumb
    .cfi_sections .debug_frame

@ A further name for the next instruction. routine.h says why it is weak, and why there are several.
.macro entry names:vararg
    .irp name, \names
    .weak \name
    .type \name, %function
    .thumb_func
\name:
    .endr
.endm

.macro routine name, others:vararg
    .section .text.\name, "ax", %progbits
    .p2align 1
    .cfi_startproc
    entry \name
    .ifnb \others
    entry \others
    .endif
.endm

.macro end_routine name
    .cfi_endproc
    .size \name, . - \name
.endm

@ Tells a debugger, which needs it to step over a call, that from here on the stack holds just these
@ registers, listed as for `push`.
.macro stack_holds registers:vararg
    .cfi_restore r4, r5, r6, r7, r8, r9, r10, r11, lr
    .set .Ldepth, 0
    .ifnb \registers
    .irp register, \registers
    .set .Ldepth, .Ldepth + 4
    .endr
    .endif
    .cfi_def_cfa_offset .Ldepth
    .ifnb \registers
    .irp register, \registers
    .cfi_offset \register, -.Ldepth
    .set .Ldepth, .Ldepth - 4
    .endr
    .endif
.endm

.macro save registers:vararg
    push    {\registers}
    stack_holds \registers
.endm

@ Undoes `save`, without returning.
.macro restore registers:vararg
    pop     {\registers}
    stack_holds
.endm

@ Sets C if `kept` must be rounded up, given the bits below it in `rest`: if those are over a half,
@ or exactly a half and `kept` is odd.
.macro carry_if_rounds_up kept, rest, scratch
    lsrs    \scratch, \kept, #1
    sbcs    \scratch, \rest, #0x80000000
.endm

@ Replaces the sign and exponent of a normal number's (high) word by the leading one.
.macro significand word, fraction_bits
    ubfx    \word, \word, #0, #\fraction_bits
    orr     \word, \word, #1 << \fraction_bits
.endm

@ Branches unless both exponents lie in the middle quarter of their range. There, neither a product
@ nor a quotient can leave the normal numbers.
.macro unless_both_moderate a, b, scratch, other_scratch, label
    sub     \scratch, \a, #0x30000000
    sub     \other_scratch, \b, #0x30000000
    orrs    \scratch, \other_scratch
    tst     \scratch, #0x60000000
    bne     \label
.endm

@ Branches unless r0 and r1 are normal. Leaves their exponent fields, less one, in r2 and r3.
.macro unless_both_normal exponent_bits, fraction_bits, label
    ubfx    r2, r0, #\fraction_bits, #\exponent_bits
    ubfx    r3, r1, #\fraction_bits, #\exponent_bits
    subs    r2, #1
    cmp     r2, #(1 << \exponent_bits) - 3
    itt     ls
    subls   r3, #1
    cmpls   r3, #(1 << \exponent_bits) - 3
    bhi     \label
.endm

@ Of the operands that are not normal, zero is the common one. Returns the product of r0 and r1 if
@ one is zero and the other finite, and otherwise falls through.
.macro return_if_product_is_zero exponent_bits, fraction_bits
    lsls    r2, r0, #32 - \exponent_bits - \fraction_bits
    lsls    r3, r1, #32 - \exponent_bits - \fraction_bits
    cbz     r2, 1f
    cbnz    r3, 2f
1:  orrs    r2, r3
    cmn     r2, #1 << (32 - \exponent_bits)
    bcs     2f
    eors    r0, r1
    and     r0, r0, #1 << (\exponent_bits + \fraction_bits)
    bx      lr
2:
.endm

@ The EABI's comparisons that set Z for "equal", clear C for "less", and keep r0-r3. `to_index`
@ turns the -1, 0 or 1 of `three_way` into 0, 1 or 2.
.macro compare_into_flags three_way, to_index, name, others:vararg
routine \name, \others
    save    r0, r1, r2, r3, r4, lr
    bl      \three_way
    \to_index r0, r0, #1
    cmp     r0, #1
    pop     {r0-r4, pc}
end_routine \name
.endm
