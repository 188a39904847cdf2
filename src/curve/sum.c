/* For Q = (X : Y : Z : T) and E = (x, y), the addition law gives u = (a + bx)/(c - ex), where
 *
 *     a = Z + Yy,  b = X - dTy,  c = Z - Yy,  e = X + dTy.
 *
 * The denominator times the cofactor D(c + ex) is the norm Dc^2 - Ne^2. That is known before x is,
 * so the square root's exponentiation can invert it. The cofactor is zero just when Q = E. Then the
 * denominator is 2c, which serves as the norm, with a cofactor of 1. */
#include "curve/sum.h"

#include "base/bytes.h"

enum {
    QX = TNL_ROOT_OWN,
    QY,
    QZ,
    QT,
    A = QY,
    B = QX,
    C = QZ,
    E = QT,
    X = TNL_ROOT_X,
    Y = TNL_ROOT_Y,
    N = TNL_ROOT_N,
    D = TNL_ROOT_D,
    NORM = TNL_ROOT_EXTRA,
    INVERSE = TNL_ROOT_INVERSE,
    SPARE = TNL_ROOT_SPARE
};

static const tnl_operation norm[] = {
    TNL_MUL(SPARE, QY, Y),
    TNL_ADD(A, QZ, SPARE),
    TNL_SUB(C, QZ, SPARE),
    TNL_MUL(SPARE, QT, Y),
    TNL_MUL(SPARE, SPARE, TNL_EDWARDS_D),
    TNL_ADD(E, QX, SPARE),
    TNL_SUB(B, QX, SPARE),
    TNL_SQUARE(NORM, C),
    TNL_MUL(NORM, NORM, D),
    TNL_SQUARE(SPARE, E),
    TNL_MUL(SPARE, SPARE, N),
    TNL_SUB(NORM, NORM, SPARE),
    TNL_ADD(SPARE, C, C),
    TNL_SWAP_IF_ZERO(NORM, SPARE, NORM),
    TNL_DONE,
};

static const tnl_operation quotient[] = {
    TNL_MUL(B, B, X),
    TNL_ADD(A, A, B), /* the numerator */
    TNL_MUL(E, E, X),
    TNL_ADD(B, C, E),
    TNL_SUB(C, C, E), /* the denominator, which is zero for the identity */
    TNL_MUL(B, B, D), /* the cofactor */
    TNL_SET(SPARE, TNL_ONE),
    TNL_SWAP_IF_ZERO(B, SPARE, B),
    TNL_MUL(A, A, B),
    TNL_MUL(A, A, INVERSE),
    TNL_DONE,
};

void tnl_sum_start(tnl_sum_job *job, const tnl_point *q, const uint8_t e[32])
{
    tnl_copy(&job->slot[QX], q, sizeof *q);
    tnl_root_load(job, e);
    tnl_formula_run(job->slot, norm, 0);
    tnl_root_start(job);
}

bool tnl_sum_finish(uint8_t u[32], tnl_sum_job *job)
{
    tnl_formula_run(job->slot, quotient, 0);
    return tnl_root_finish(u, job, A, C);
}
