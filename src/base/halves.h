/* A 64-bit word as two halves, the high one first: on small cores a compiler's own 64-bit sums
 * branch on the carry, and its shifts call into libgcc. */
#ifndef TNL_BASE_HALVES_H
#define TNL_BASE_HALVES_H

#include <stdint.h>

enum { TNL_HIGH, TNL_LOW };

static inline void tnl_add_halves(uint32_t sum[2], uint32_t high, uint32_t low)
{
    uint32_t before = sum[TNL_LOW];
    uint32_t after = before + low;
    sum[TNL_LOW] = after;
    sum[TNL_HIGH] += high + (((before & low) | ((before | low) & ~after)) >> 31);
}

#endif
