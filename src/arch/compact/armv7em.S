/* The two functions of compact.h, on ARMv7E-M. */
#include "../armv7em/common.inc"

.macro add_limb sum, at
    ldr r12, [r1, #\at]
    umaal \sum, r3, r12, r2
.endm

function tnl_compact_add_scaled
    push {r4-r11, lr}
    ldm r1, {r4-r11}
    mov r1, r2
    mov r2, r3
    bl row
    movs r2, #38
    muls r3, r2
    movs r2, #0
    bl row_with_carry
    movs r2, #38
    mla r4, r3, r2, r4              /* after a second carry, the sum is below 38 * 2^17 */
    stm r0, {r4-r11}
    pop {r4-r11, pc}

/* (r4-r11, r3) = r4-r11 + r2 * the element at r1, and + r3 at the second entry. Clobbers r12. */
    .type row, %function
row:
    movs r3, #0
row_with_carry:
    add_limb r4, 0
    add_limb r5, 4
    add_limb r6, 8
    add_limb r7, 12
    add_limb r8, 16
    add_limb r9, 20
    add_limb r10, 24
    add_limb r11, 28
    bx lr
end tnl_compact_add_scaled

/* The frame starts with the product's halves. */
    .equ HIGH, 32
    .equ OUT, 64
    .equ FACTOR, 68

function tnl_field_mul
    push {r0, r2, r4-r11, lr}
    sub sp, #OUT
    movs r0, #0                     /* the offset of the factor's limb, and of the product's */
    .irp limb, r4, r5, r6, r7, r8, r9, r10, r11
    mov \limb, r0
    .endr
1:  ldr r2, [sp, #FACTOR]
    ldr r2, [r2, r0]
    bl row
    str r4, [sp, r0]
    mov r4, r5
    mov r5, r6
    mov r6, r7
    mov r7, r8
    mov r8, r9
    mov r9, r10
    mov r10, r11
    mov r11, r3
    adds r0, #4
    cmp r0, #HIGH
    bne 1b
    add r2, sp, #HIGH
    stm r2, {r4-r11}
    ldr r0, [sp, #OUT]
    mov r1, sp
    movs r3, #38
    bl tnl_compact_add_scaled
    add sp, #FACTOR + 4
    pop {r4-r11, pc}
end tnl_field_mul
