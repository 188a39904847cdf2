/* Helpers for code that must not branch on a secret. */
#ifndef TNL_BASE_SECRET_H
#define TNL_BASE_SECRET_H

#include <stddef.h>
#include <stdint.h>

#ifdef TNL_CHECK_SECRETS
#include <valgrind/memcheck.h>
#endif

/* All ones if bit is 1, zero if it is 0. The barrier hides that there are only two values, which
 * a compiler would otherwise turn into a branch. */
static inline uint32_t tnl_mask(uint32_t bit)
{
#ifdef __GNUC__
    __asm__("" : "+r"(bit));
    uint32_t mask = 0 - bit;
    __asm__("" : "+r"(mask));
#else
    volatile uint32_t mask = 0 - bit;
#endif
    return mask;
}

/* Marks the place where a value derived from secrets becomes public. It compiles to nothing,
 * except in the build that valgrind checks. */
static inline void tnl_declassify(const void *value, size_t size)
{
#ifdef TNL_CHECK_SECRETS
    VALGRIND_MAKE_MEM_DEFINED(value, size);
#else
    (void)value;
    (void)size;
#endif
}

#endif
