#include "curve/prepare.h"

#include "base/bytes.h"
#include "curve/scalar.h"
#include "field/field.h"

enum { X, Y, Z, T };
enum { ENTRY_SIZE = TNL_COMB_ENTRY_FIELDS * 32 };

/* With 1/(2Z) in the place of Z, leaves an entry in the first three slots. */
static const tnl_operation to_entry[] = {
    TNL_MUL(T, T, Z), TNL_ADD(T, T, T), /* xy */
    TNL_MUL(X, X, Z),                   /* x/2 */
    TNL_MUL(Z, Y, Z),                   /* y/2 */
    TNL_SUB(Y, Z, X), TNL_ADD(X, Z, X), TNL_MUL(Z, T, TNL_EDWARDS_D), TNL_DONE,
};

static void start_entry(tnl_prepare_job *job);

static void store_entry(tnl_prepare_job *job)
{
    tnl_field *slot = job->result.slot;
    uint8_t *entry = job->table + (size_t)job->entries * ENTRY_SIZE;
    tnl_invert_finish(&slot[Z], &job->inner.invert);
    tnl_formula_run(slot, to_entry, 0);
    for (size_t i = 0; i < TNL_COMB_ENTRY_FIELDS; i++) {
        tnl_field_store(&entry[32 * i], &slot[i]);
    }
    job->stage = ++job->entries < TNL_COMB_ENTRIES ? start_entry : NULL;
}

static void invert_entry(tnl_prepare_job *job)
{
    if (tnl_invert_step(&job->inner.invert)) {
        job->stage = store_entry;
    }
}

static void start_inversion(tnl_prepare_job *job)
{
    tnl_field *z = &job->result.point.z;
    tnl_field_add(z, z, z);
    tnl_invert_start(&job->inner.invert, z);
    job->stage = invert_entry;
}

/* On the curve, y = 1 holds for the identity alone. */
static void check_order(tnl_prepare_job *job)
{
    tnl_point *point = &job->result.point;
    tnl_field_sub(&point->y, &point->y, &point->z);
    job->valid = tnl_field_is_zero(&point->y) != 0;
    job->stage = job->valid && job->table != NULL ? start_entry : NULL;
}

static void finish_multiple(tnl_prepare_job *job)
{
    tnl_copy(&job->result.point, tnl_multiple_settle(&job->inner.multiple), sizeof(tnl_point));
    job->stage = job->valid ? start_inversion : check_order;
}

static void multiply(tnl_prepare_job *job)
{
    if (tnl_multiple_step(&job->inner.multiple)) {
        job->stage = finish_multiple;
    }
}

/* Writes the entry's multiplier in binary. A negative tooth borrows, up to the next tooth. */
static void start_entry(tnl_prepare_job *job)
{
    enum { BITS = (TNL_COMB_TEETH - 1) * TNL_MULTIPLE_SPACING + 1 };
    uint8_t scalar[(BITS + 7) / 8];
    unsigned signs = job->entries | (unsigned)TNL_COMB_ENTRIES;
    unsigned borrow = 0;
    tnl_wipe(scalar, sizeof scalar);
    for (size_t bit = 0, tooth = 0; bit < BITS; bit++) {
        unsigned value = borrow;
        if (bit == tooth) {
            value ^= 1;
            borrow = ~signs & 1;
            signs >>= 1;
            tooth += TNL_MULTIPLE_SPACING;
        }
        scalar[bit / 8] |= (uint8_t)(value << bit % 8);
    }
    tnl_multiple_start_bits(&job->inner.multiple, scalar, BITS, job->key, job->prepared);
    job->stage = multiply;
}

static void start_order(tnl_prepare_job *job)
{
    uint8_t order[32];
    tnl_scalar_order(order);
    tnl_multiple_start_bits(&job->inner.multiple, order, 253, job->key, job->prepared);
    job->stage = multiply;
}

static void finish_decoding(tnl_prepare_job *job)
{
    job->stage = tnl_decode_finish(job->prepared, &job->inner.decode) ? start_order : NULL;
}

static void decode(tnl_prepare_job *job)
{
    if (tnl_decode_step(&job->inner.decode)) {
        job->stage = finish_decoding;
    }
}

void tnl_prepare_start(tnl_prepare_job *job, uint8_t *table, const uint8_t key[32])
{
    job->stage = decode;
    job->table = table;
    job->entries = 0;
    job->valid = false;
    tnl_copy(job->key, key, sizeof job->key);
    tnl_decode_start(&job->inner.decode, key);
}

bool tnl_prepare_step(tnl_prepare_job *job)
{
    job->stage(job);
    return job->stage == NULL;
}

bool tnl_prepare_finish(uint8_t prepared[32], tnl_prepare_job *job)
{
    bool valid = job->valid;
    if (!valid) {
        tnl_wipe(job->prepared, sizeof job->prepared);
        if (job->table != NULL) {
            tnl_wipe(job->table, (size_t)TNL_COMB_ENTRIES * ENTRY_SIZE);
        }
    }
    tnl_copy(prepared, job->prepared, sizeof job->prepared);
    tnl_wipe(job, sizeof *job);
    return valid;
}
