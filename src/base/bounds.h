/* For public numbers only: these may branch. */
#ifndef TNL_BASE_BOUNDS_H
#define TNL_BASE_BOUNDS_H

#include <stdint.h>

static inline uint32_t tnl_smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t tnl_larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

#endif
