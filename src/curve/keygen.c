#include "curve/keygen.h"

#include "base/bytes.h"
#include "curve/base_table.h"
#include "curve/scalar.h"
#include "field/field.h"
#include "field/formula.h"

enum { E = TNL_COMB_E, F = TNL_COMB_F, G = TNL_COMB_G, H = TNL_COMB_H };
enum { PLUS = TNL_COMB_PLUS, MINUS, GAP = PLUS };
enum { X, Y, DENOMINATOR, U };

const uint8_t tnl_base_key[32] = {0x58, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66,
                                  0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66,
                                  0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66};
const uint8_t tnl_base_prepared[32] = {
    0xdf, 0x47, 0xb9, 0x14, 0x0a, 0x35, 0x31, 0x67, 0xb4, 0x53, 0x84, 0x0c, 0x93, 0x29, 0x3c, 0x94,
    0x63, 0x38, 0x99, 0x2c, 0x76, 0xe3, 0x33, 0xa1, 0xd6, 0x6c, 0x6a, 0x86, 0x06, 0xfb, 0x72, 0x52};

/* A tnl_point has x, y and z in slots 0, G and F. */
static const tnl_operation from_point[] = {TNL_SET(E, 0), TNL_SET(H, G), TNL_SET(G, F), TNL_DONE};

/* x = E/G, y = H/F and u = (F + H)/(F - H), over the denominator FG(F - H). That is zero for
 * the identity, and so is its inverse. */
static const tnl_operation common_denominator[] = {
    TNL_SUB(GAP, F, H), TNL_MUL(X, E, F), TNL_MUL(X, X, GAP),
    TNL_MUL(E, F, G),   TNL_MUL(Y, G, H), TNL_MUL(Y, Y, GAP),
    TNL_ADD(U, F, H),   TNL_MUL(U, U, E), TNL_MUL(DENOMINATOR, E, GAP),
    TNL_DONE,
};

static const tnl_operation divide[] = {
    TNL_MUL(X, X, DENOMINATOR),
    TNL_MUL(Y, Y, DENOMINATOR),
    TNL_MUL(U, U, DENOMINATOR),
    TNL_DONE,
};

void tnl_keygen_start(tnl_keygen_job *job, const uint8_t scalar[32])
{
    tnl_scalar_signs(job->as.comb.scalar, scalar);
    tnl_comb_clear(job->as.comb.slot);
    job->columns = TNL_BASE_SPACING;
    job->combs = 0;
}

/* A column takes one addition from each comb, and a doubling leads to the next. */
static void add_or_double(tnl_keygen_job *job)
{
    tnl_field *slot = job->as.comb.slot;
    size_t comb = job->combs;
    if (comb == TNL_BASE_COMBS) {
        job->combs = 0;
        tnl_comb_double(slot);
        return;
    }
    size_t position = comb * TNL_COMB_TEETH * TNL_BASE_SPACING + job->columns - 1;
    if (++job->combs == TNL_BASE_COMBS) {
        job->columns--;
    }
    uint32_t digit = tnl_comb_digit(job->as.comb.scalar, position, TNL_BASE_SPACING);
    tnl_comb_look_up(&slot[PLUS], tnl_base_table[comb], digit);
    tnl_field_swap(&slot[PLUS], &slot[MINUS], digit / TNL_COMB_ENTRIES);
    tnl_comb_add(slot);
    tnl_field_swap(&slot[F], &slot[G], digit / TNL_COMB_ENTRIES);
}

static void start_division(tnl_keygen_job *job)
{
    tnl_formula_run(job->as.comb.slot, common_denominator, 0);
    tnl_invert_start(&job->as.divide.invert, &job->as.divide.slot[DENOMINATOR]);
}

void tnl_keygen_adopt(tnl_keygen_job *job, const tnl_point *product)
{
    tnl_copy(job->as.comb.slot, product, sizeof *product);
    tnl_formula_run(job->as.comb.slot, from_point, 0);
    start_division(job);
}

bool tnl_keygen_step(tnl_keygen_job *job)
{
    if (job->columns != 0) {
        add_or_double(job);
        if (job->columns != 0) {
            add_or_double(job);
        }
        return false;
    }
    if (job->combs != 0) {
        job->combs = 0;
        start_division(job);
        return false;
    }
    return tnl_keygen_divide_step(job);
}

/* No other multiple of G has y or u zero. */
static bool finish(uint8_t out[32], tnl_keygen_job *job, size_t coordinate)
{
    tnl_field *slot = job->as.divide.slot;
    tnl_invert_finish(&slot[DENOMINATOR], &job->as.divide.invert);
    tnl_formula_run(slot, divide, 0);
    tnl_field_store(out, &slot[coordinate]);
    if (coordinate == Y) {
        out[31] |= (uint8_t)(tnl_field_is_odd(&slot[X]) << 7);
    }
    tnl_wipe(job, sizeof *job);
    return !tnl_is_zero(out, 32);
}

bool tnl_keygen_finish(uint8_t encoding[32], tnl_keygen_job *job)
{
    return finish(encoding, job, Y);
}

bool tnl_keygen_finish_u(uint8_t u[32], tnl_keygen_job *job)
{
    return finish(u, job, U);
}
