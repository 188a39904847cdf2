/* Many field operations in one call, since each call into an emulator is slow. */
#include <stddef.h>

#include "arch/backend.h"

enum { RESULTS = 5 };

/* For each pair (a, b): a b, a^2, a + b, a - b, and a times the low 17 bits of b. */
void operate_on_pairs(tnl_field *out, const tnl_field *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++, out += RESULTS) {
        const tnl_field *a = &pairs[2 * i];
        const tnl_field *b = a + 1;
        tnl_field_mul(&out[0], a, b);
        tnl_field_square(&out[1], a);
        tnl_field_add(&out[2], a, b);
        tnl_field_sub(&out[3], a, b);
        tnl_field_mul_small(&out[4], a, b->limb[0] & 0x1FFFF);
    }
}
