/* The rest of the field, from the two functions of compact.h. */
#include "arch/compact/compact.h"
#include "base/bytes.h"
#include "base/secret.h"

void tnl_field_square(tnl_field *out, const tnl_field *a)
{
    tnl_field_mul(out, a, a);
}

void tnl_field_add(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    tnl_compact_add_scaled(out, a, b, 1);
}

static void complement(tnl_field *out, const tnl_field *a)
{
    for (size_t i = 0; i < 8; i++) {
        out->limb[i] = ~a->limb[i];
    }
}

/* The complement of x is 37 - x mod p, so a - b = ~(~a + b). */
void tnl_field_sub(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    tnl_field flipped;
    complement(&flipped, a);
    tnl_field_add(out, &flipped, b);
    complement(out, out);
}

void tnl_field_mul_small(tnl_field *out, const tnl_field *a, uint32_t small)
{
    tnl_field zero;
    tnl_wipe(&zero, sizeof zero);
    tnl_compact_add_scaled(out, &zero, a, small);
}

void tnl_field_swap(tnl_field *a, tnl_field *b, uint32_t swap)
{
    for (size_t i = 0; i < 8; i++) {
        uint32_t difference = (a->limb[i] ^ b->limb[i]) & tnl_mask(swap);
        a->limb[i] ^= difference;
        b->limb[i] ^= difference;
    }
}
