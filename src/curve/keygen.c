#include "curve/keygen.h"

#include "base/bytes.h"
#include "base/secret.h"
#include "curve/base_table.h"
#include "field/field.h"

/* A column is a doubling and then an addition from each comb. The first needs no doubling. */
enum { COLUMN = 1 + TNL_BASE_COMBS, OPERATIONS = TNL_BASE_SPACING * COLUMN };

enum { E = TNL_COMB_E, F = TNL_COMB_F, G = TNL_COMB_G, H = TNL_COMB_H, GAP = TNL_COMB_PLUS };
enum { X, Y, DENOMINATOR, U };

static const tnl_operation affine_start[] = {TNL_SET(F, TNL_ONE), TNL_SET(G, TNL_ONE), TNL_DONE};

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
    tnl_field *slot = job->as.comb.slot;
    tnl_copy(job->as.comb.scalar, scalar, sizeof job->as.comb.scalar);
    tnl_copy(&slot[E], &tnl_base_start[0], sizeof *slot);
    tnl_copy(&slot[H], &tnl_base_start[1], sizeof *slot);
    tnl_formula_run(slot, affine_start, 0);
    job->operations = 1;
}

/* Reads the whole table, whatever the digit. */
static void look_up(tnl_field *entry, const tnl_base_limb *table, uint32_t digit)
{
    uint32_t bit0 = tnl_mask(digit & 1);
    uint32_t bit1 = tnl_mask(digit >> 1 & 1);
    uint32_t bit2 = tnl_mask(digit >> 2 & 1);
    for (size_t field = 0; field < TNL_COMB_ENTRY_FIELDS; field++) {
        for (size_t i = 0; i < 8; i++, table++) {
            const uint32_t *t = table->term;
            uint32_t low = t[0] ^ (t[1] & bit0) ^ ((t[2] ^ (t[3] & bit0)) & bit1);
            uint32_t high = t[4] ^ (t[5] & bit0) ^ ((t[6] ^ (t[7] & bit0)) & bit1);
            entry[field].limb[i] = low ^ (high & bit2);
        }
    }
}

static void operate(tnl_keygen_job *job)
{
    tnl_field *slot = job->as.comb.slot;
    size_t position = TNL_BASE_SPACING - 1;
    size_t comb = job->operations++;
    for (; comb >= COLUMN; comb -= COLUMN) {
        position--;
    }
    if (comb-- == 0) {
        tnl_formula_run(slot, tnl_comb_double, 0);
        return;
    }
    position += comb * TNL_COMB_TEETH * TNL_BASE_SPACING;
    uint32_t digit = tnl_comb_digit(job->as.comb.scalar, position, TNL_BASE_SPACING);
    look_up(&slot[TNL_COMB_PLUS], tnl_base_table[comb], digit);
    tnl_formula_run(slot, tnl_comb_add, digit / TNL_COMB_ENTRIES);
}

bool tnl_keygen_step(tnl_keygen_job *job)
{
    if (job->operations < OPERATIONS) {
        do {
            operate(job);
        } while (job->operations % 2 != 0);
        return false;
    }
    if (job->operations == OPERATIONS) {
        job->operations++;
        tnl_formula_run(job->as.comb.slot, common_denominator, 0);
        tnl_invert_start(&job->as.divide.invert, &job->as.divide.slot[DENOMINATOR]);
        return false;
    }
    return tnl_invert_step(&job->as.divide.invert);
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
