/* Runs a function under a timer whose handler uses the multiplier and does not save it. */
#include "arch/msp430/macros.inc"

#define TACTL 0x160
#define TACCTL0 0x162
#define TAR 0x170
#define TACCR0 0x172
#define COUNT_UP_ON_SMCLK 0x0214
#define CCIE 0x0010
#define MAC 0x134
#define PERIOD 1499 /* longer than any wait, so that TAR tells the wait */

    .bss
    .p2align 1
interrupts: .skip 2
longest_wait: .skip 2

/* Takes four pointers, and then the function to pass them to. Returns the number of interrupts in
 * the high word, and in the low word the most cycles that one waited. */
begin_function under_interrupts
    clr &interrupts
    clr &longest_wait
    mov #PERIOD-1, &TACCR0
    mov #CCIE, &TACCTL0
    mov #COUNT_UP_ON_SMCLK, &TACTL
    mov 2(sp), r11
    eint
    call r11
    dint
    clr &TACTL
    mov &longest_wait, r12
    mov &interrupts, r13
    ret
end_function under_interrupts

begin_function on_timer
    push r15
    mov &TAR, r15
    cmp r15, &longest_wait
    jhs 1f
    mov r15, &longest_wait
1:  inc &interrupts
    mov #0x1234, &MAC
    mov #0x5678, &OP2
    pop r15
    reti
end_function on_timer

    .section __interrupt_vector_9,"a",@progbits
    .word on_timer
