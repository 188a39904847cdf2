/* The combs for the base point G, which lab/generate/base_table.py writes. */
#ifndef TNL_CURVE_BASE_TABLE_H
#define TNL_CURVE_BASE_TABLE_H

#include "curve/comb.h"

/* A comb takes 768 bytes, so a core with 16-bit addresses does with one. */
#if SIZE_MAX > 0xFFFF
#define TNL_BASE_COMBS 4
#else
#define TNL_BASE_COMBS 1
#endif

/* Each comb covers an equal run of the scalar's 256 bits. */
enum { TNL_BASE_SPACING = 256 / TNL_BASE_COMBS / TNL_COMB_TEETH };

extern const tnl_comb_limb tnl_base_table[TNL_BASE_COMBS][TNL_COMB_ENTRY_FIELDS * 8];

#endif
