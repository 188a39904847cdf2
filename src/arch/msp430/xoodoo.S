/* Xoodoo[12], by Daemen, Hoffert, Van Assche and Van Keer. See arch/backend.h.
 *
 * A round is one pass over the four columns, in place. From each column to the next go its parity,
 * which theta needs, and its middle lane after theta, which rho west moves on by one. */
#include "arch/msp430/macros.inc"

/* Lanes, as a low and a high word. */
#define LANE0 r4, r5
#define LANE1 r6, r7
#define LANE2 r8, r9
#define PARITY r10, r11 /* and theta's effect, which is made from it */
#define WAITING r13, r14
#define COLUMN r12
#define SCRATCH r15

#define PLANE1 16
#define PLANE2 32

/* The frame. */
#define IOTA 0 /* the round's constant, until column 0 has taken it */
#define LAST 2 /* where COLUMN ends */
#define NEXT 4 /* points to the next round's constant */

.macro lanes operation, from_low, from_high, low, high
    \operation \from_low, \low
    \operation \from_high, \high
.endm

.macro fetch operation, offset, low, high
    lanes \operation, \offset(COLUMN), \offset+2(COLUMN), \low, \high
.endm

.macro put offset, low, high
    lanes mov, \low, \high, \offset(COLUMN), \offset+2(COLUMN)
.endm

.macro rotate_left bits, low, high
    .rept \bits
    rla \low
    rlc \high
    adc \low
    .endr
.endm

/* SCRATCH must hold low, and afterwards supplies the bits for a further rotation. */
.macro rotate_right bits, low, high
    .rept \bits
    rrc SCRATCH
    rrc \high
    rrc \low
    .endr
.endm

.macro rotate_left_8 low, high
    swpb \low
    swpb \high
    mov \low, SCRATCH
    xor.b \high, SCRATCH /* a byte operation clears the upper byte */
    xor SCRATCH, \low
    xor SCRATCH, \high
.endm

/* PARITY = (PARITY <<< 5) ^ (PARITY <<< 14), as rotations by 8 - 3 and 16 - 2. Clobbers LANE0. */
.macro theta_effect
    mov r10, SCRATCH
    rotate_right 2, PARITY
    lanes mov, r11, r10, LANE0
    rotate_right 1, PARITY
    rotate_left_8 PARITY
    lanes xor, LANE0, PARITY
.endm

/* a ^= ~b & c. Three of these in turn are chi, with no need to keep the old values. */
.macro chi_step a, b, c
    mov \c, SCRATCH
    bic \b, SCRATCH
    xor SCRATCH, \a
.endm

.macro chi low0, high0, low1, high1, low2, high2
    chi_step \low0, \low1, \low2
    chi_step \low1, \low2, \low0
    chi_step \low2, \low0, \low1
    chi_step \high0, \high1, \high2
    chi_step \high1, \high2, \high0
    chi_step \high2, \high0, \high1
.endm

.macro column_parity offset
    fetch mov, \offset, PARITY
    fetch xor, \offset+PLANE1, PARITY
    fetch xor, \offset+PLANE2, PARITY
.endm

begin_function tnl_xoodoo
    save_registers
    push #.Lround_constants
    mov COLUMN, SCRATCH
    add #16, SCRATCH
    push SCRATCH
    decd sp

.Lround:
    mov NEXT(sp), SCRATCH
    mov @SCRATCH, IOTA(sp)
    incd NEXT(sp)
    /* What column 3 hands to column 0. */
    column_parity 8
    theta_effect
    fetch mov, PLANE1+12, LANE1
    lanes xor, PARITY, LANE1
    column_parity 12

.Lcolumn:
    theta_effect
    lanes mov, @COLUMN+, @COLUMN+, LANE0 /* from here on, the column is at offset -4 */
    fetch mov, PLANE1-4, WAITING
    fetch mov, PLANE2-4, LANE2
    lanes xor, PARITY, LANE0
    lanes xor, PARITY, WAITING
    lanes xor, PARITY, LANE2
    /* The effect is in these three times, so adding them to it leaves the column's parity. */
    lanes xor, LANE0, PARITY
    lanes xor, WAITING, PARITY
    lanes xor, LANE2, PARITY

    rotate_left_8 LANE2 /* rho west */
    rotate_left 3, LANE2
    xor @sp, r4 /* iota */
    clr IOTA(sp)
    chi LANE0, LANE1, LANE2
    rotate_left 1, LANE1 /* rho east, but for the move of plane 2 */
    rotate_left_8 LANE2
    put -4, LANE0
    put PLANE1-4, LANE1
    put PLANE2-4, LANE2
    lanes mov, WAITING, LANE1
    cmp LAST(sp), COLUMN
    jne .Lcolumn

    sub #16, COLUMN
    .irp offset, PLANE2, PLANE2+4 /* plane 2 moves by two columns */
    fetch mov, \offset, LANE0
    fetch mov, \offset+8, LANE2
    put \offset, LANE2
    put \offset+8, LANE0
    .endr
    cmp #.Lround_constants+24, NEXT(sp)
    jne .Lround

    add #6, sp
    restore_registers
    ret
end_function tnl_xoodoo

.Lround_constants:
    .word 0x058, 0x038, 0x3C0, 0x0D0, 0x120, 0x014, 0x060, 0x02C, 0x380, 0x0F0, 0x1A0, 0x012
