/* GF(2^191 - 19) on ARMv6-M: see legacy/field191.h. Partial products stay behind on the stack, to a
 * depth of 140 bytes, for the caller to wipe. */
#include "arch/armv6m/function.inc"
#include "arch/armv6m/multiply.inc"

/* A factor is split as a0 + a1 X, with X = 2^128 and a1 of 64 bits. The frame holds
 * a0 b0 + a1 b1 X^2 in twelve words, and the cross terms are added last. */
    .equ HIGH, 32
    .equ OUT, PRODUCT_SIZE
    .equ FACTOR_A, OUT + 4
    .equ FACTOR_B, OUT + 8
    .equ SCRATCH, OUT + 12
    .equ FRAME, OUT + 16

/* (r2, ..., r7) = the low four words at r0, times the high two at r1. Clobbers all registers. */
function cross_term
    adds    r1, #16
    ldm     r1!, {r2, r3}
    push    {r0, r2, r3, lr}
    ldm     r0, {r0, r1}
    mul64
    pop     {r0, r2, r3}
    push    {r4-r7}
    ldr     r1, [r0, #12]
    ldr     r0, [r0, #8]
    mul64
    pop     {r2, r3}
    pop     {r0, r1}
    adds    r4, r0
    adcs    r5, r1
    movs    r0, #0
    adcs    r6, r0
    adcs    r7, r0
    pop     {pc}
end_function cross_term

/* (r5, r4 + carry flag) = a word at r1 + r3 times a word at r2 + what came in. `carry` names the
 * instruction that adds what comes in: adcs for r4 and the flag, adds for r4 alone, or none.
 * Needs r7 = 0; clobbers r6. 14 cycles. */
.macro scale_word offset, carry
    ldrh    r5, [r2, #\offset]
    muls    r5, r3
    .ifnb \carry
    \carry  r5, r4
    .endif
    ldrh    r6, [r2, #\offset + 2]
    muls    r6, r3
    lsrs    r4, r6, #16
    lsls    r6, r6, #16
    adds    r5, r6
    adcs    r4, r7
    ldr     r6, [r1, #\offset]
    adds    r5, r6
.endm

/* The body of tnl_field191_add_scaled. The top word comes first, so that what passes 2^191 can
 * enter at the bottom, times 19. Clobbers r4-r7 and r12. */
.macro add_scaled
    movs    r7, #0
    scale_word 20
    adcs    r4, r7
    adds    r5, r5
    adcs    r4, r4
    lsrs    r5, r5, #1
    mov     r12, r5
    movs    r5, #19
    muls    r4, r5
    scale_word 0, adds
    str     r5, [r0]
    .irp offset, 4, 8, 12, 16
    scale_word \offset, adcs
    str     r5, [r0, #\offset]
    .endr
    mov     r5, r12
    adcs    r5, r4
    str     r5, [r0, #20]
.endm

global_function tnl_field191_add_scaled
    push    {r4-r7, lr}
    add_scaled
    pop     {r4-r7, pc}
end_function tnl_field191_add_scaled

/* The end of a multiplication or squaring, which jumps here with the frame above, the cross terms
 * in r2-r7 and their last bit in the carry flag. 2^192 is 38 mod p. */
function reduce_product
    movs    r1, #0
    adcs    r1, r1
    ldr     r0, [sp, #16]
    adds    r2, r0
    ldr     r0, [sp, #20]
    adcs    r3, r0
    .set .Lword, 24
    .irp word, r4, r5, r6, r7
    ldr     r0, [sp, #.Lword]
    adcs    \word, r0
    .set .Lword, .Lword + 4
    .endr
    add     r0, sp, #16
    stm     r0!, {r2-r7}
    ldm     r0!, {r2, r3}
    movs    r7, #0
    adcs    r2, r1
    adcs    r3, r7
    subs    r0, #8
    stm     r0!, {r2, r3}

    ldr     r0, [sp, #OUT]
    mov     r1, sp
    add     r2, sp, #24
    movs    r3, #38
    add_scaled
    add     sp, #FRAME
    restore_and_return
end_function reduce_product

global_function tnl_field191_mul
    save_registers
    push    {r0-r3}
    ldm     r1, {r0, r1, r4, r5}
    ldm     r2, {r2, r3, r6, r7}
    mul128  (SCRATCH - OUT)
    store_product

    ldr     r1, [sp, #FACTOR_A]
    ldr     r3, [sp, #FACTOR_B]
    ldr     r0, [r1, #16]
    ldr     r1, [r1, #20]
    ldr     r2, [r3, #16]
    ldr     r3, [r3, #20]
    mul64
    add     r0, sp, #HIGH
    stm     r0!, {r4-r7}

    ldr     r0, [sp, #FACTOR_A]
    ldr     r1, [sp, #FACTOR_B]
    bl      cross_term
    ldr     r0, [sp, #FACTOR_B]
    ldr     r1, [sp, #FACTOR_A]
    push    {r2-r7}
    bl      cross_term
    pop     {r0, r1}
    adds    r2, r0
    adcs    r3, r1
    pop     {r0, r1}
    adcs    r4, r0
    adcs    r5, r1
    pop     {r0, r1}
    adcs    r6, r0
    adcs    r7, r1
    bl      reduce_product          /* a long jump */
end_function tnl_field191_mul

global_function tnl_field191_square
    save_registers
    push    {r0-r3}
    mov     lr, r1
    ldr     r0, [r1, #16]
    ldr     r1, [r1, #20]
    square64
    push    {r4-r7}
    mov     r0, lr
    ldm     r0, {r0-r3}
    sub     sp, #16
    square128
    store_product

    mov     r0, lr
    mov     r1, lr
    bl      cross_term
    adds    r2, r2
    .irp word, r3, r4, r5, r6, r7
    adcs    \word, \word
    .endr
    bl      reduce_product          /* a long jump */
end_function tnl_field191_square

/* (r1, r3, ..., r7) = the elements at r1 and r2, added or subtracted by the instructions named.
 * Moves r0 to r12. */
.macro combine first, next
    push    {r4-r7, lr}
    mov     r12, r0
    ldm     r1, {r1, r3-r7}
    ldm     r2!, {r0}
    \first  r1, r0
    .irp word, r3, r4, r5
    ldm     r2!, {r0}
    \next   \word, r0
    .endr
    ldm     r2, {r0, r2}
    \next   r6, r0
    \next   r7, r2
.endm

/* Adds or subtracts 19 r0 to what combine left, stores it and returns. */
.macro correct_and_return first, next
    movs    r2, #19
    muls    r0, r2
    \first  r1, r0
    movs    r0, #0
    .irp word, r3, r4, r5, r6, r7
    \next   \word, r0
    .endr
    mov     r0, r12
    stm     r0!, {r1, r3-r7}
    pop     {r4-r7, pc}
.endm

/* Bit 191 is cleared before the correction, which therefore cannot overflow. */
global_function tnl_field191_add
    combine adds, adcs
    movs    r0, #0
    adcs    r0, r0
    adds    r7, r7
    adcs    r0, r0                  /* the multiples of 2^191: 0 to 3 */
    lsrs    r7, r7, #1
    correct_and_return adds, adcs
end_function tnl_field191_add

/* Bit 191 is set before the correction, which therefore cannot borrow. */
global_function tnl_field191_sub
    combine subs, sbcs
    sbcs    r0, r0
    adds    r7, r7
    adcs    r0, r0                  /* the multiples of 2^191: -2 to 1 */
    movs    r2, #1
    orrs    r7, r2
    rors    r7, r2
    subs    r0, r2, r0
    correct_and_return subs, sbcs
end_function tnl_field191_sub
