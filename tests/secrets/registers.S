/* Planted faults. Each function takes one buffer of a word. */
    .text
    .global changes_a_saved_register, reads_an_unset_register
#if defined(__arm__)
    .syntax unified
    .thumb_func
changes_a_saved_register:
    mov     r11, r0
    bx      lr
    .thumb_func
reads_an_unset_register:
    str     r3, [r0]
    bx      lr
#elif defined(__riscv)
changes_a_saved_register:
    mv      s11, a0
    ret
reads_an_unset_register:
    sw      t6, 0(a0)
    ret
#elif defined(__or1k__)
changes_a_saved_register:
    l.jr    r9
    l.ori   r30, r3, 0
reads_an_unset_register:
    l.jr    r9
    l.sw    0(r3), r31
#elif defined(__MSP430__)
changes_a_saved_register:
    mov     r12, r10
    ret
reads_an_unset_register:
    mov     r11, 0(r12)
    ret
#endif
