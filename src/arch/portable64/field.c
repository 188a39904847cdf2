/* The field for 64-bit cores, with compilers that have unsigned __int128. */
#include "arch/portable64/limbs.h"

static void pack_loose(tnl_field *out, limbs a)
{
    a.l0 += 19 * (a.l4 >> 51);
    a.l4 &= LOW_51;
    pack(out, a);
}

void tnl_field_mul(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    pack(out, multiply(unpack(a), unpack(b)));
}

void tnl_field_square(tnl_field *out, const tnl_field *a)
{
    pack(out, square(unpack(a)));
}

void tnl_field_add(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    pack_loose(out, add(unpack(a), unpack(b)));
}

void tnl_field_sub(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    pack_loose(out, subtract(unpack(a), unpack(b)));
}

void tnl_field_mul_small(tnl_field *out, const tnl_field *a, uint32_t small)
{
    pack(out, scale(unpack(a), small));
}

void tnl_field_swap(tnl_field *a, tnl_field *b, uint32_t swap)
{
    exchange(a, b, swap);
}
