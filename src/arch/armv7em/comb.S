/* The inner operations of curve/comb.h. */
#include "common.inc"

/* Offsets of the slots. */
    .equ X, 0
    .equ G, 32
    .equ F, 64
    .equ H, 96
    .equ E, 128
    .equ PLUS, 160
    .equ MINUS, 192
    .equ PRODUCT, 224
    .equ ENTRY_SIZE, 96

    .equ SLOTS, KERNEL_FRAME        /* the argument, above the kernels' frame */

/* The macros keep r8 at the slot that the symbol `here` names, or set that to LOST. */
    .equ LOST, -1

.macro point_at slot
    .if here == LOST
    ldr r8, [sp, #SLOTS]
    .set here, 0
    .endif
    .if \slot != here
    add r8, r8, #\slot - here
    .endif
    .set here, \slot
.endm

.macro load slot
    point_at \slot
    ldm r8, {r0-r7}
.endm

.macro store slot
    point_at \slot
    stm r8, {r0-r7}
.endm

.macro times slot
    point_at \slot
    bl tnl_armv7em_mul
    .set here, LOST
.endm

/* r0-r7 lose the slot, and the slot gains them. Both are products, and so are tight. */
.macro butterfly slot
    point_at \slot
    bl tnl_armv7em_butterfly
.endm

function tnl_comb_add
    push {r0, r4-r11, lr}
    sub sp, #KERNEL_FRAME
    .set here, LOST

    load E
    times F
    store X                         /* X */
    load F
    times G
    store F                         /* Z */
    load E
    times H
    times PRODUCT
    store E                         /* dTxy */
    load G
    times H                         /* Y */
    butterfly X
    times MINUS
    store H                         /* (Y - X)(y - x)/2 */
    load E
    store G
    load X
    times PLUS                      /* (Y + X)(y + x)/2 */
    butterfly H                     /* H = Yy + Xx */
    store E                         /* E = Xy + Yx */
    point_at F
    ldm r8, {r1-r7, r9}
    point_at G
    bl tnl_armv7em_butterfly_moved  /* G = Z + dTxy */
    store F                         /* F = Z - dTxy */

    add sp, #SLOTS + 4
    pop {r4-r11, pc}
end tnl_comb_add

/* Horner's rule in each of the digit's bits, which are in r2, r3 and r12. */
function tnl_comb_look_up
    push {r4-r11, lr}
    ubfx r12, r2, #2, #1
    ubfx r3, r2, #1, #1
    and r2, r2, #1
    add lr, r0, #ENTRY_SIZE
1:  .rept 2
    ldm r1!, {r4-r11}
    mla r4, r5, r2, r4
    mla r6, r7, r2, r6
    mla r8, r9, r2, r8
    mla r10, r11, r2, r10
    mla r4, r6, r3, r4
    mla r8, r10, r3, r8
    mla r4, r8, r12, r4
    str r4, [r0], #4
    .endr
    cmp r0, lr
    bne 1b
    pop {r4-r11, pc}
end tnl_comb_look_up
