/* Mistakes that the emulator must report. */
    .global clobber, misalign
#ifdef __riscv
clobber:
    li      s11, 0
    ret
misalign:
    lw      a0, 2(a0)
    ret
#else
clobber:
    l.jr    r9
     l.ori  r30, r0, 0
misalign:
    l.jr    r9
     l.lwz  r11, 2(r3)
#endif
