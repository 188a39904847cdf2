/* Unsigned arithmetic for compiled code; see prelude.h. Time depends on nothing but the count of a
 * shift, which is never secret. */
#include "arch/msp430/macros.inc"

/* r12 *= r13 */
begin_function tnl_msp430_multiply16
    mov sr, r14
    dint
    nop
    mov r12, &MPY
    mov r13, &OP2
    mov &RESLO, r12
    wipe_multiplier
    mov r14, sr
    ret
end_function tnl_msp430_multiply16

/* r13:r12 *= r15:r14 */
begin_function tnl_msp430_multiply32
    mov sr, r11
    dint
    nop
    mov r13, &MPY
    mov r14, &OP2
    mov &RESLO, r13
    mov r12, &MPY
    mov r15, &OP2
    add &RESLO, r13
    mov r14, &OP2
    mov &RESLO, r12
    add &RESHI, r13
    wipe_multiplier
    mov r11, sr
    ret
end_function tnl_msp430_multiply32

/* r12 /= r13, leaving the remainder in r14. */
begin_function tnl_msp430_divide16
    clr r14
    mov #16, r15
1:  rla r12
    rlc r14 /* no more than the bits shifted in so far, so it cannot overflow */
    sub r13, r14
    subc r11, r11 /* all ones if the divisor did not fit; C is kept */
    adc r12
    and r13, r11
    add r11, r14
    dec r15
    jnz 1b
    ret
end_function tnl_msp430_divide16

/* r12 %= r13 */
begin_function tnl_msp430_remainder16
    call #tnl_msp430_divide16
    mov r14, r12
    ret
end_function tnl_msp430_remainder16

/* r13:r12 <<= r14 */
begin_function tnl_msp430_shift_left32
    jmp 2f
1:  rla r12
    rlc r13
2:  dec.b r14
    jge 1b
    ret
end_function tnl_msp430_shift_left32

/* r13:r12 >>= r14 */
begin_function tnl_msp430_shift_right32
    jmp 2f
1:  clrc
    rrc r13
    rrc r12
2:  dec.b r14
    jge 1b
    ret
end_function tnl_msp430_shift_right32
