#include "curve/decode.h"

enum {
    Y = TNL_ROOT_Y,
    N = TNL_ROOT_N,
    D = TNL_ROOT_D,
    EXTRA = TNL_ROOT_EXTRA,
    RATIO = TNL_ROOT_RATIO
};

/* A point has order 1 or 2 if x = 0, order 4 if y = 0, and order 8 if x^2 + y^2 = 0. The root
 * refuses an extra value of zero. */
static const tnl_operation zero_if_small[] = {
    TNL_SQUARE(EXTRA, Y),
    TNL_MUL(EXTRA, EXTRA, D),
    TNL_ADD(EXTRA, EXTRA, N), /* (x^2 + y^2) D */
    TNL_MUL(EXTRA, EXTRA, N),
    TNL_MUL(EXTRA, EXTRA, Y),
    TNL_DONE,
};

static const tnl_operation reciprocal[] = {TNL_MUL(RATIO, RATIO, D), TNL_DONE};

void tnl_decode_start(tnl_decode_job *job, const uint8_t key[32])
{
    tnl_root_load(job, key);
    tnl_formula_run(job->slot, zero_if_small, 0);
    tnl_root_start(job);
}

bool tnl_decode_finish(uint8_t prepared[32], tnl_decode_job *job)
{
    tnl_formula_run(job->slot, reciprocal, 0);
    return tnl_root_finish(prepared, job, RATIO, RATIO);
}
