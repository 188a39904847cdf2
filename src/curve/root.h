/* Recovers x from an RFC 8032 encoding, and inverts one more value by the same exponentiation. It
 * is the core of the decode and sum jobs, which wipe it, and runs in constant time. */
#ifndef TNL_CURVE_ROOT_H
#define TNL_CURVE_ROOT_H

#include "field/formula.h"
#include "field/power.h"

enum {
    TNL_ROOT_Y = TNL_POWER_RESULT,     /* After load: y, */
    TNL_ROOT_N = TNL_POWER_FIELDS,     /* N = y^2 - 1 */
    TNL_ROOT_D,                        /* and D = d*y^2 + 1, so that x^2 = N/D. */
    TNL_ROOT_EXTRA,                    /* Before start: the value to invert. */
    TNL_ROOT_INVERSE,                  /* At the end: its inverse, */
    TNL_ROOT_X = TNL_POWER_BASE,       /* x, */
    TNL_ROOT_RATIO = TNL_POWER_RESULT, /* and x/N, unless x is zero. N and D are still there. */
    TNL_ROOT_SPARE = TNL_POWER_SCRATCH,
    TNL_ROOT_OWN = TNL_ROOT_INVERSE + 1, /* The slots from here on are the caller's. */
    TNL_ROOT_SLOTS = TNL_ROOT_OWN + 4
};

typedef struct {
    uint8_t sign;
    /* At the end, 1 if the encoding is canonical and on the curve and the extra value is not zero,
     * and otherwise 0. It is not declassified. */
    uint8_t valid;
    bool powered;
    uint32_t progress;
    tnl_field slot[TNL_ROOT_SLOTS];
} tnl_root;

/* Between these two, the caller may use every slot but N and D. Together they take five
 * multiplications. */
void tnl_root_load(tnl_root *root, const uint8_t encoding[32]);
void tnl_root_start(tnl_root *root);

bool tnl_root_step(tnl_root *root);

/* Stores one slot, or zeros if the root is invalid or the slot `nonzero` is zero; returns which,
 * declassified; and wipes the root, in which out may lie. */
bool tnl_root_finish(uint8_t out[32], tnl_root *root, unsigned result, unsigned nonzero);

#endif
