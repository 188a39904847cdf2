/* The back end for TINLATCH_SMALL. Each core has tnl_field_mul and the function below, as loops in
 * assembly, and the rest is built on them. Whatever passes 2^256 is folded back as 38.
 *
 * Intermediate values stay behind on the stack, for the caller to wipe. */
#ifndef TNL_ARCH_COMPACT_COMPACT_H
#define TNL_ARCH_COMPACT_COMPACT_H

#include "arch/backend.h"

/* out = a + b * factor, for a factor below 2^17; out may alias either input. */
void tnl_compact_add_scaled(tnl_field *out, const tnl_field *a, const tnl_field *b,
                            uint32_t factor);

#endif
