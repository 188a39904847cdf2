/* The C operators for which clang calls a helper. */
#include <stdint.h>

void operate(uint32_t out[6], uint32_t a, uint32_t b)
{
    const unsigned low_a = (uint16_t)a;
    const unsigned low_b = (uint16_t)b;
    volatile unsigned divisor = low_b; /* or the remainder would be made from the quotient */
    out[0] = (uint16_t)(low_a * low_b);
    out[1] = a * b;
    out[2] = low_a / low_b;
    out[3] = low_a % divisor;
    out[4] = a << b % 32;
    out[5] = a >> b % 32;
}
