/* The sliced exponentiation behind square roots and inversion. It works in three fields of the
 * caller's, who wipes them. */
#ifndef TNL_FIELD_POWER_H
#define TNL_FIELD_POWER_H

#include <stdbool.h>

#include "arch/backend.h"

enum { TNL_POWER_BASE, TNL_POWER_RESULT, TNL_POWER_SCRATCH, TNL_POWER_FIELDS };

/* Both exponents lie on one addition chain; the values count its links. */
typedef enum {
    TNL_POWER_ROOT = 13,   /* (p - 5)/8 */
    TNL_POWER_INVERSE = 15 /* p - 2 */
} tnl_exponent;

/* Start with the base in both BASE and RESULT, and with *progress zero. BASE is left unchanged. */
bool tnl_power_step(tnl_field work[TNL_POWER_FIELDS], uint32_t *progress, tnl_exponent exponent);

#endif
