/* The two functions of compact.h, on ARMv6-M. */
#include "../armv6m/function.inc"

/* Adds a product of weight 2^16. Clobbers it and r7. */
.macro add_middle product
    lsls    r7, \product, #16
    lsrs    \product, \product, #16
    adds    r4, r7
    adcs    r3, \product
.endm

/* Adds r3, and r2 times the eight words at r1, to those at r0. Leaves the ninth word in r3, and r0
 * and r1 past the eighth. Clobbers r2 and r12, which hold the factor's halves. A word's sum
 * gathers in r4 and r3: at most (2^32 - 1)^2 + 2 (2^32 - 1), which fits. */
function row
    push    {r4-r7, lr}
    lsrs    r4, r2, #16
    mov     r12, r4
    uxth    r2, r2
    movs    r4, #32
    add     r4, r0
    mov     lr, r4
1:  ldm     r1!, {r4}
    lsrs    r5, r4, #16
    uxth    r4, r4
    mov     r6, r12
    mov     r7, r12
    muls    r6, r4
    muls    r7, r5
    muls    r4, r2
    muls    r5, r2
    adds    r4, r3
    movs    r3, #0
    adcs    r7, r3
    ldr     r3, [r0]
    adds    r4, r3
    movs    r3, #0
    adcs    r3, r7
    add_middle r5
    add_middle r6
    stm     r0!, {r4}
    cmp     r0, lr
    bne     1b
    pop     {r4-r7, pc}
end_function row

global_function tnl_compact_add_scaled
    push    {r0, r4-r7, lr}
    adds    r1, #16
    ldm     r1!, {r4-r7}
    push    {r4-r7}
    subs    r1, #32
    ldm     r1!, {r4-r7}
    push    {r4-r7}                 /* the sum starts as a copy of a */
    mov     r0, sp
    movs    r1, r2
    movs    r2, r3
    movs    r3, #0
    bl      row
    movs    r4, #38
    muls    r3, r4
    mov     r0, sp
    mov     r1, sp
    movs    r2, #0
    bl      row
    muls    r3, r4
    ldr     r0, [sp, #32]
    pop     {r4-r7}
    adds    r4, r3                  /* after a second carry, the sum is below 38 * 2^17 */
    stm     r0!, {r4-r7}
    pop     {r4-r7}
    stm     r0!, {r4-r7}
    pop     {r0, r4-r7, pc}
end_function tnl_compact_add_scaled

/* The frame starts with the product's halves. */
    .equ HIGH, 32
    .equ OUT, 64

global_function tnl_field_mul
    push    {r0, r4-r7, lr}
    movs    r4, r1
    movs    r5, r2
    sub     sp, #OUT - HIGH
    mov     r7, sp
    .irp word, r0, r1, r2, r3
    movs    \word, #0
    .endr
    push    {r0-r3}
    push    {r0-r3}
    mov     r6, sp
1:  movs    r0, r6
    movs    r1, r4
    ldm     r5!, {r2}
    movs    r3, #0
    bl      row
    str     r3, [r0]
    adds    r6, #4
    cmp     r6, r7
    bne     1b
    ldr     r0, [sp, #OUT]
    mov     r1, sp
    movs    r2, r7
    movs    r3, #38
    bl      tnl_compact_add_scaled
    add     sp, #OUT + 4
    pop     {r4-r7, pc}
end_function tnl_field_mul
