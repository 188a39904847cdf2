#include "curve/comb.h"

#include "base/secret.h"
#include "curve/walk.h"

enum {
    E = TNL_COMB_E,
    F = TNL_COMB_F,
    G = TNL_COMB_G,
    H = TNL_COMB_H,
    X = TNL_COMB_X,
    Y = G,
    Z = F,
    T = H,
    PLUS = TNL_COMB_PLUS,
    MINUS = TNL_COMB_MINUS,
    PRODUCT = TNL_COMB_PRODUCT
};

#define TO_PROJECTIVE TNL_MUL(X, E, F), TNL_MUL(Z, F, G), TNL_MUL(Y, G, H)
#define TO_EXTENDED TO_PROJECTIVE, TNL_MUL(T, E, H)

const tnl_operation tnl_comb_extend[] = {TO_EXTENDED, TNL_DONE};

const tnl_operation tnl_comb_double[] = {
    TO_PROJECTIVE,    /* T is not needed */
    TNL_ADD(E, X, Y), /* X + Y */
    TNL_SQUARE(E, E), /* (X + Y)^2 */
    TNL_SQUARE(X, X), /* X^2 */
    TNL_SQUARE(Y, Y), /* Y^2 */
    TNL_SQUARE(Z, Z), /* Z^2 */
    TNL_ADD(H, Y, X), /* H = Y^2 + X^2 */
    TNL_SUB(G, Y, X), /* G = Y^2 - X^2 */
    TNL_SUB(E, E, H), /* E = 2XY */
    TNL_ADD(Z, Z, Z), /* 2Z^2 */
    TNL_SUB(F, Z, G), /* F = 2Z^2 - G */
    TNL_DONE,
};

const tnl_operation tnl_comb_add[] = {
    TO_EXTENDED,
    TNL_SWAP_IF_FLAG(PLUS, MINUS), /* negates the entry's x */
    TNL_SUB(E, Y, X),
    TNL_ADD(Y, Y, X),
    TNL_MUL(MINUS, MINUS, E),
    TNL_MUL(PLUS, PLUS, Y),
    TNL_MUL(PRODUCT, PRODUCT, T),
    TNL_SUB(E, PLUS, MINUS), /* E = Xy + Yx */
    TNL_ADD(H, PLUS, MINUS), /* H = Yy + Xx */
    TNL_ADD(G, Z, PRODUCT),  /* G = Z + dTxy */
    TNL_SUB(F, Z, PRODUCT),  /* F = Z - dTxy */
    TNL_SWAP_IF_FLAG(F, G),  /* negates the entry's dxy */
    TNL_DONE,
};

uint32_t tnl_comb_digit(const uint8_t *scalar, size_t position, size_t spacing)
{
    uint32_t teeth = 0;
    for (unsigned tooth = 0; tooth < TNL_COMB_TEETH; tooth++, position += spacing) {
        teeth |= tnl_scalar_bit(scalar, position) << tooth;
    }
    /* A clear top tooth selects the negative of the entry with the opposite signs. */
    teeth ^= TNL_COMB_ENTRIES;
    return teeth ^ (tnl_mask(teeth / TNL_COMB_ENTRIES) % TNL_COMB_ENTRIES);
}
