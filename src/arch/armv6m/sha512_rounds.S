/* Sixteen rounds of SHA-512 on ARMv6-M. A 64-bit word is a pair of registers, the high half first.
 * The variables a to h move down by one place in each round, as they are loaded. */
#include "function.inc"

    .equ A, 0
    .equ B, 8
    .equ C, 16
    .equ D, 24
    .equ E, 32
    .equ F, 40
    .equ G, 48
    .equ H, 56
    .equ BLOCK_SIZE, 128

/* out ^= in shifted by `how`. Clobbers r7. */
.macro mix how, out, in, count
    \how    r7, \in, #\count
    eors    \out, r7
.endm

/* (high, low) ^= (r3, r4) rotated right by count, which is not 32. Clobbers r7. 8 cycles. */
.macro mix_rotated high, low, count
    .if \count < 32
    mix     lsrs, \high, r3, \count
    mix     lsls, \high, r4, (32 - \count)
    mix     lsrs, \low, r4, \count
    mix     lsls, \low, r3, (32 - \count)
    .else
    mix     lsrs, \high, r4, (\count - 32)
    mix     lsls, \high, r3, (64 - \count)
    mix     lsrs, \low, r3, (\count - 32)
    mix     lsls, \low, r4, (64 - \count)
    .endif
.endm

/* (high, low) = (r3, r4) shifted right by `shift`, XOR it rotated by `second` and by `third`.
 * Clobbers r7. 20 cycles. */
.macro small_sigma high, low, shift, second, third
    lsrs    \high, r3, #\shift
    lsrs    \low, r4, #\shift
    mix     lsls, \low, r3, (32 - \shift)
    mix_rotated \high, \low, \second
    mix_rotated \high, \low, \third
.endm

/* The same with three rotations. 22 cycles. */
.macro big_sigma high, low, first, second, third
    small_sigma \high, \low, \first, \second, \third
    mix     lsls, \high, r4, (32 - \first)
.endm

/* (r1, r2) += (high, low). */
.macro accumulate high, low
    adds    r2, \low
    adcs    r1, \high
.endm

/* (r3, r4) = the word that lies `ahead` places after the one at offset r11, in the block at r10.
 * Clobbers r7. */
.macro load_scheduled ahead
    mov     r7, r11
    adds    r7, #8 * \ahead
    ands    r7, r0
    add     r7, r10
    ldm     r7!, {r3, r4}
.endm

/* (r1, r2) += the word at `pointer`, which moves on. Clobbers r5-r7. */
.macro accumulate_next pointer
    mov     r7, \pointer
    ldm     r7!, {r5, r6}
    mov     \pointer, r7
    accumulate r5, r6
.endm

/* out = one half of Ch(e, f, g), and those three move down. Clobbers r7. */
.macro choose out, e, half
    ldr     r7, [r0, #G + \half]
    ldr     \out, [r0, #F + \half]
    str     r7, [r0, #H + \half]
    str     \out, [r0, #G + \half]
    str     \e, [r0, #F + \half]
    eors    \out, r7
    ands    \out, \e
    eors    \out, r7
.endm

/* a = one half of Maj(a, b, c), and those three move down. Clobbers r5 and r7. */
.macro majority a, half
    ldr     r7, [r0, #C + \half]
    ldr     r5, [r0, #B + \half]
    str     r7, [r0, #D + \half]
    str     r5, [r0, #C + \half]
    str     \a, [r0, #B + \half]
    eors    r7, r5
    eors    \a, r5
    ands    \a, r7
    eors    \a, r5
.endm

global_function tnl_sha512_rounds
    save_registers
    mov     r12, r0
    mov     r10, r1
    mov     r8, r2
    cmp     r3, #0
    beq     2f

    movs    r0, #BLOCK_SIZE - 1
    movs    r5, #0
1:  mov     r11, r5
    load_scheduled 1
    small_sigma r1, r2, 7, 1, 8
    load_scheduled 14
    small_sigma r5, r6, 6, 19, 61
    accumulate r5, r6
    load_scheduled 9
    accumulate r3, r4
    mov     r5, r11
    mov     r7, r10
    adds    r7, r5
    ldr     r3, [r7]
    ldr     r4, [r7, #4]
    accumulate r3, r4
    stm     r7!, {r1, r2}
    adds    r5, #8
    cmp     r5, #BLOCK_SIZE
    bne     1b

2:  mov     r0, r12
    movs    r1, #BLOCK_SIZE
    add     r1, r10
    mov     r12, r1

3:  ldr     r3, [r0, #E]
    ldr     r4, [r0, #E + 4]
    big_sigma r1, r2, 14, 18, 41
    ldr     r5, [r0, #H]
    ldr     r6, [r0, #H + 4]
    accumulate r5, r6
    choose  r5, r3, 0
    choose  r6, r4, 4
    accumulate r5, r6
    accumulate_next r8
    accumulate_next r10

    ldr     r5, [r0, #D]
    ldr     r6, [r0, #D + 4]
    adds    r6, r2
    adcs    r5, r1
    str     r5, [r0, #E]
    str     r6, [r0, #E + 4]

    ldr     r3, [r0, #A]
    ldr     r4, [r0, #A + 4]
    big_sigma r5, r6, 28, 34, 39
    accumulate r5, r6
    majority r3, 0
    majority r4, 4
    accumulate r3, r4
    str     r1, [r0, #A]
    str     r2, [r0, #A + 4]
    cmp     r10, r12
    bne     3b
    restore_and_return
end_function tnl_sha512_rounds
