/* Planted leaks, which show that a comparison of traces can fail. */
#include <stdint.h>

#ifdef __or1k__
#define NOP "l.nop\n"
#else
#define NOP "nop\n"
#endif

static volatile uint8_t table[16];

__attribute__((noinline)) int leaky_branch(uint32_t secret)
{
    if (secret & 1) {
        __asm__ volatile(NOP NOP NOP NOP NOP NOP); /* too long for an IT block */
    }
    return 0;
}

__attribute__((noinline)) int leaky_address(uint32_t secret)
{
    return table[secret & 15];
}

__attribute__((noinline)) int both_vartime(uint32_t value)
{
    return leaky_branch(value) + leaky_address(value);
}

int excused(uint32_t value)
{
    return both_vartime(value) + 1;
}

int leaky_after_an_excused_call(uint32_t secret)
{
    const int first = both_vartime(secret);
    return first + table[secret & 15];
}

#ifdef __thumb2__
/* Returns 3, after a load that an IT block skips if the secret is 0. */
__attribute__((naked)) int leaky_it_block(__attribute__((unused)) uint32_t secret)
{
    __asm__("cmp r0, #0; it ne; ldrne r1, [sp, #-4]; movs r0, #0; b 1f;"
            "1: adds r0, #1; adds r0, #2; bx lr");
}

/* Reads a word that straddles the same two, if the secret is 1, 2 or 3. */
__attribute__((naked)) int leaky_misalignment(__attribute__((unused)) uint32_t secret)
{
    __asm__("add r0, sp; ldr r0, [r0, #-8]; bx lr");
}
#endif

#ifdef __MSP430__
/* Uses the multiplier's accumulator, which the replay lacks. */
void accumulated_product(int16_t *out)
{
    __asm__ volatile("mov #3, &0x134\n mov #5, &0x138\n mov &0x13A, %0" : "=r"(*out));
}
#endif
