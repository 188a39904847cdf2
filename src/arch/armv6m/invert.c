/* Inversion by divsteps: Bernstein and Yang, "Fast constant-time gcd computation and modular
 * inversion", in the variant that starts from delta = 1/2.
 *
 * From f = p, g = a, d = 0 and e = 1, each divstep keeps f = d a and g = e a mod p. Once g is 0,
 * f is 1 or -1, and the inverse is d f. If a is 0, d stays 0. For 0 <= g <= f < 2^256, 590 divsteps
 * are enough: Wuille, "Bounds on divsteps iterations in safegcd". This takes 600, in batches of 15.
 *
 * A number has 17 limbs of 15 bits, and a signed one for the multiples of 2^255. A batch adds less
 * than p to the larger of |d| and |e|, so that limb stays below 64 in magnitude. */
#include "field/invert.h"

#include "base/bytes.h"
#include "base/secret.h"
#include "field/field.h"

enum { LIMB_BITS = 15, LIMB_MASK = 0x7FFF, TOP = 17, BATCHES = 40, BATCHES_PER_STEP = 10 };

/* The job's words, as divsteps.S also knows them. A word of FG holds a limb of f in its low half
 * and one of g in its high half; DE is alike. ZETA is -(delta + 1/2). */
enum { FG = 0, DE = TOP + 1, ZETA = 2 * DE };

void tnl_armv6m_divsteps(tnl_invert_job *job);

static uint32_t *word(tnl_invert_job *job, unsigned index)
{
    return &job->scratch[index / 8].limb[index % 8];
}

void tnl_invert_start(tnl_invert_job *job, const tnl_field *a)
{
    tnl_field *reduced = &job->scratch[4]; /* clear of FG */
    tnl_copy(reduced, a, sizeof *a);
    tnl_field_reduce(reduced);
    for (unsigned i = 0; i < TOP; i++) {
        unsigned at = i * LIMB_BITS / 32;
        unsigned shift = i * LIMB_BITS % 32;
        uint32_t g = reduced->limb[at] >> shift;
        if (shift > 32 - LIMB_BITS) {
            g |= reduced->limb[at + 1] << (32 - shift);
        }
        *word(job, FG + i) = (g & LIMB_MASK) << 16 | LIMB_MASK;
    }
    *word(job, FG) -= 18; /* from 2^255 - 1 to p */
    for (unsigned i = FG + TOP; i < ZETA; i++) {
        *word(job, i) = 0;
    }
    *word(job, DE) = UINT32_C(1) << 16;
    *word(job, ZETA) = UINT32_MAX;
    job->counter = 0;
}

bool tnl_invert_step(tnl_invert_job *job)
{
    for (unsigned i = 0; i < BATCHES_PER_STEP; i++) {
        tnl_armv6m_divsteps(job);
    }
    job->counter += BATCHES_PER_STEP;
    return job->counter >= BATCHES;
}

/* Negates d, as ~d + 1, if f is negative. The top limb then folds in as 19 times itself. If it is
 * negative, p is added too, which keeps the sum in [0, 2^256). Arm compilers shift signed values
 * arithmetically. */
void tnl_invert_finish(tnl_field *out, tnl_invert_job *job)
{
    uint32_t negate = tnl_mask(*word(job, FG + TOP) >> 15 & 1);
    int32_t top = (int16_t)(*word(job, DE + TOP) ^ negate);
    int32_t add_p = (int32_t)tnl_mask((uint32_t)top >> 31);
    int32_t carry = 19 * (top + add_p) - (int32_t)negate;
    uint32_t *next = out->limb;
    uint32_t pending = 0;
    unsigned bits = 0;
    for (unsigned i = 0; i < TOP; i++) {
        carry += (int32_t)((*word(job, DE + i) ^ negate) & LIMB_MASK);
        uint32_t limb = (uint32_t)carry & LIMB_MASK;
        carry >>= LIMB_BITS;
        pending |= limb << bits;
        bits += LIMB_BITS;
        if (bits >= 32) {
            *next++ = pending;
            bits -= 32;
            pending = limb >> (LIMB_BITS - bits);
        }
    }
    *next = pending | (uint32_t)(carry - add_p) << 31;
    tnl_wipe(job, sizeof *job);
}
