/* The combs for the base point G, which lab/generate/base_table.py writes. */
#ifndef TNL_CURVE_BASE_TABLE_H
#define TNL_CURVE_BASE_TABLE_H

#include "curve/comb.h"

/* Each comb covers an equal run of the scalar's 256 bits. */
enum { TNL_BASE_COMBS = 2, TNL_BASE_SPACING = 256 / TNL_BASE_COMBS / TNL_COMB_TEETH };

/* One limb of all eight entries, in algebraic normal form: that limb of entry n is the XOR of
 * term[i] over each i that has no bit outside n. */
typedef struct {
    uint32_t term[TNL_COMB_ENTRIES];
} tnl_base_limb;

/* Read as signs, the bits of k stand for 2k - (2^256 - 1). So the combs are those of G/2, and the
 * sum starts from the point (x, y) that the doublings turn into (2^256 - 1) * G/2. */
extern const tnl_base_limb tnl_base_table[TNL_BASE_COMBS][TNL_COMB_ENTRY_FIELDS * 8];
extern const tnl_field tnl_base_start[2];

#endif
