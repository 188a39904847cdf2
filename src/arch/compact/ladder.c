/* The ladder step of RFC 7748, section 5, as a formula over the ladder's own five fields. */
#include "arch/compact/compact.h"
#include "field/formula.h"

enum { X1, X2, Z2, X3, Z3 };

/* (x, z) = (x + z, x - z), without a temporary. */
#define BUTTERFLY(x, z) TNL_ADD(x, x, z), TNL_ADD(z, z, z), TNL_SUB(z, x, z)

static const tnl_operation add_and_square[] = {
    TNL_SWAP_IF_FLAG(X2, X3),
    TNL_SWAP_IF_FLAG(Z2, Z3),
    BUTTERFLY(X2, Z2),   /* A, B */
    BUTTERFLY(X3, Z3),   /* C, D */
    TNL_MUL(X3, X3, Z2), /* CB */
    TNL_MUL(Z3, Z3, X2), /* DA */
    BUTTERFLY(X3, Z3),
    TNL_SQUARE(X3, X3),
    TNL_SQUARE(Z3, Z3),
    TNL_MUL(Z3, Z3, X1),
    TNL_SQUARE(X2, X2), /* AA */
    TNL_SQUARE(Z2, Z2), /* BB */
    TNL_DONE,
};

void tnl_ladder_step(tnl_ladder *ladder, uint32_t swap)
{
    tnl_field *slot = (tnl_field *)ladder;
    tnl_field e;
    tnl_formula_run(slot, add_and_square, swap);
    tnl_field_sub(&e, &slot[X2], &slot[Z2]);
    tnl_field_mul(&slot[X2], &slot[X2], &slot[Z2]);
    tnl_compact_add_scaled(&slot[Z2], &slot[Z2], &e, 121666); /* AA + a24 E */
    tnl_field_mul(&slot[Z2], &slot[Z2], &e);
}
