/* Read before every C file of this back end's build.
 *
 * For the arithmetic that the core lacks, clang calls helpers of the MSP430 EABI, whose usual
 * versions branch on their operands. This sends the library's calls, and no one else's, to those
 * in helpers.S. */
#ifndef TNL_ARCH_MSP430_PRELUDE_H
#define TNL_ARCH_MSP430_PRELUDE_H

#ifndef __ASSEMBLER__
__asm__(".set __mspabi_mpyi, tnl_msp430_multiply16\n"
        ".set __mspabi_mpyi_hw, tnl_msp430_multiply16\n"
        ".set __mspabi_mpyl, tnl_msp430_multiply32\n"
        ".set __mspabi_mpyl_hw, tnl_msp430_multiply32\n"
        ".set __mspabi_divu, tnl_msp430_divide16\n"
        ".set __mspabi_remu, tnl_msp430_remainder16\n"
        ".set __mspabi_slll, tnl_msp430_shift_left32\n"
        ".set __mspabi_srll, tnl_msp430_shift_right32\n");
#endif

#endif
