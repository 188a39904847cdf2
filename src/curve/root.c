/* With the extra value n and r = 1/sqrt(N D n^2), x = N n r and 1/n = N D n r^2. */
#include "curve/root.h"

#include "base/bytes.h"
#include "base/secret.h"
#include "field/field.h"

enum {
    Y = TNL_ROOT_Y,
    N = TNL_ROOT_N,
    D = TNL_ROOT_D,
    EXTRA = TNL_ROOT_EXTRA,
    INVERSE = TNL_ROOT_INVERSE,
    X = TNL_ROOT_X,
    BASE = TNL_POWER_BASE,
    R = TNL_POWER_RESULT,
    SPARE = TNL_ROOT_SPARE
};

static const tnl_operation curve_equation[] = {
    TNL_SQUARE(N, Y),       TNL_MUL(D, N, TNL_EDWARDS_D),
    TNL_ADD(D, D, TNL_ONE), /* never zero, as -1/d is no square */
    TNL_SUB(N, N, TNL_ONE), TNL_DONE,
};

static const tnl_operation radicand[] = {
    TNL_MUL(INVERSE, N, D),
    TNL_SET(SPARE, TNL_ONE),
    TNL_SWAP_IF_ZERO(INVERSE, SPARE, INVERSE), /* if x is zero, 1 stands in for N D */
    TNL_MUL(INVERSE, INVERSE, EXTRA),
    TNL_MUL(BASE, INVERSE, EXTRA),
    TNL_SET(R, BASE),
    TNL_DONE,
};

/* R^2 * BASE is 1 or -1 if BASE is a square other than zero. Leaves zero in SPARE just then. */
static const tnl_operation settle_root[] = {
    TNL_SQUARE(SPARE, R),
    TNL_MUL(SPARE, SPARE, BASE),
    TNL_ADD(SPARE, SPARE, TNL_ONE),
    TNL_MUL(X, R, TNL_SQRT_MINUS_ONE),
    TNL_SWAP_IF_ZERO(R, X, SPARE),
    TNL_SUB(SPARE, SPARE, TNL_ONE),
    TNL_SQUARE(SPARE, SPARE),
    TNL_SUB(SPARE, SPARE, TNL_ONE),
    TNL_MUL(INVERSE, INVERSE, R),
    TNL_MUL(INVERSE, INVERSE, R),
    TNL_MUL(R, R, EXTRA),
    TNL_MUL(X, R, N),
    TNL_DONE,
};

static const tnl_operation negate_if_flag[] = {
    TNL_SET_ZERO(X),  TNL_SUB(X, X, R), TNL_SWAP_IF_FLAG(R, X),
    TNL_MUL(X, R, N), /* x, with its sign */
    TNL_DONE,
};

void tnl_root_load(tnl_root *root, const uint8_t encoding[32])
{
    tnl_field *y = &root->slot[Y];
    tnl_field_load(y, encoding);
    /* Reduction takes the top limb of a y in [p, 2^255) from 2^31 - 1 to zero. */
    uint32_t top = y->limb[7];
    tnl_field_reduce(y);
    root->valid = (uint8_t)(~(top ^ y->limb[7]) & 1);
    root->sign = encoding[31] >> 7;
    tnl_formula_run(root->slot, curve_equation, 0);
}

void tnl_root_start(tnl_root *root)
{
    tnl_formula_run(root->slot, radicand, 0);
    root->powered = false;
    root->progress = 0;
}

bool tnl_root_step(tnl_root *root)
{
    tnl_field *slot = root->slot;
    if (!root->powered) {
        root->powered = tnl_power_step(slot, &root->progress, TNL_POWER_ROOT);
        return false;
    }
    tnl_formula_run(slot, settle_root, 0);
    tnl_formula_run(slot, negate_if_flag, tnl_field_is_odd(&slot[X]) ^ root->sign);
    /* The sign is still wrong only for "-0". */
    uint32_t wrong_sign = tnl_field_is_odd(&slot[X]) ^ root->sign;
    root->valid &= (uint8_t)(tnl_field_is_zero(&slot[SPARE]) & ~wrong_sign);
    return true;
}

bool tnl_root_finish(uint8_t out[32], tnl_root *root, unsigned result, unsigned nonzero)
{
    uint32_t valid = root->valid & ~tnl_field_is_zero(&root->slot[nonzero]);
    tnl_declassify(&valid, sizeof valid);
    uint8_t value[32];
    tnl_field_store(value, &root->slot[result]);
    tnl_wipe(root, sizeof *root);
    tnl_wipe(out, sizeof value);
    tnl_copy(out, value, valid ? sizeof value : 0);
    tnl_wipe(value, sizeof value);
    return valid != 0;
}
