/* With s = 2 r^2 and d = 1 + s, the point is v = -A/d if v^3 + A v^2 + v is a square, and else v s.
 *
 * One exponentiation gives both the test and the division. That cubic is n/d^3, where
 * n = A (A^2 s - d^2), so it is a square just if w = n d is. With R = w^((p - 5)/8), the Legendre
 * symbol of w is e = R^4 w^2, and 1/d = n/w = e n R^4 w.
 *
 * w is never zero: neither -1/2 nor A^2 - 4 is a square. */
#include "curve/elligator.h"

#include "base/bytes.h"
#include "field/field.h"
#include "field/formula.h"

enum { W = TNL_POWER_BASE, R = TNL_POWER_RESULT, T = TNL_POWER_SCRATCH, A, N, S };

/* From r in S. */
static const tnl_operation fraction[] = {
    TNL_SQUARE(S, S),       TNL_ADD(S, S, S), /* s */
    TNL_ADD(W, S, TNL_ONE),                   /* d */
    TNL_SQUARE(N, A),       TNL_MUL(N, N, S), TNL_SQUARE(T, W),
    TNL_SUB(N, N, T),       TNL_MUL(N, N, A), /* n */
    TNL_MUL(W, W, N),       TNL_SET(R, W),    TNL_DONE,
};

/* Leaves the point in R. */
static const tnl_operation choose_point[] = {
    TNL_SQUARE(R, R),       TNL_SQUARE(R, R),          TNL_MUL(R, R, W), TNL_MUL(W, W, R), /* e */
    TNL_MUL(R, R, W),       TNL_MUL(R, R, N),                                              /* 1/d */
    TNL_SET_ZERO(N),        TNL_SUB(N, N, A),          TNL_MUL(R, R, N),                   /* v */
    TNL_MUL(S, S, R),                                                                      /* v s */
    TNL_ADD(W, W, TNL_ONE), TNL_SWAP_IF_ZERO(R, S, W), TNL_DONE,
};

void tnl_elligator_start(tnl_elligator_job *job, const uint8_t r[32])
{
    tnl_wipe(job, sizeof *job);
    job->slot[A].limb[0] = 486662;
    tnl_field_load(&job->slot[S], r);
    tnl_formula_run(job->slot, fraction, 0);
}

bool tnl_elligator_step(tnl_elligator_job *job)
{
    return tnl_power_step(job->slot, &job->progress, TNL_POWER_ROOT);
}

void tnl_elligator_finish(uint8_t u[32], tnl_elligator_job *job)
{
    tnl_formula_run(job->slot, choose_point, 0);
    tnl_field_store(u, &job->slot[R]);
    tnl_wipe(job, sizeof *job);
}
