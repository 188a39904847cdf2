/* The MSP430F2617: 8 kB of RAM, and the part of its flash that 16-bit addresses reach.
 * The simulator loads .data and clears .bss, so there is no start-up code. */
MEMORY {
    RAM (rw) : ORIGIN = 0x1100, LENGTH = 8K
    FLASH (rx) : ORIGIN = 0x3100, LENGTH = 0xFFC0 - 0x3100
    TIMER_VECTOR (r) : ORIGIN = 0xFFF2, LENGTH = 2
}

SECTIONS {
    .data : { *(.data .data.*) } > RAM
    .bss : { zeroed_ram = .; *(.bss .bss.* COMMON) . = ALIGN(2); free_ram = .; } > RAM
    .text : { *(.text .text.* .rodata .rodata.*) } > FLASH
    .vector : { KEEP(*(__interrupt_vector_9)) } > TIMER_VECTOR
}
