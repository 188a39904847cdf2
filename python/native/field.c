/* The package's field arithmetic on x86-64, in place of the library's. One wheel must run on any
 * processor, so it chooses at run time, which the freestanding core has no way to do. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__ILP32__) && !defined(_MSC_VER)

#include <cpuid.h>
#include <stdbool.h>

#include "mulx.h"

#define tnl_field_mul portable_mul
#define tnl_field_square portable_square
#define tnl_field_add portable_add
#define tnl_field_sub portable_sub
#define tnl_field_square_times portable_square_times
#define tnl_ladder_step portable_ladder_step
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "arch/portable64/field.c"
#include "arch/portable64/ladder.c"
#include "arch/portable64/squares.c"
/* NOLINTEND(bugprone-suspicious-include) */
#undef tnl_field_mul
#undef tnl_field_square
#undef tnl_field_add
#undef tnl_field_sub
#undef tnl_field_square_times
#undef tnl_ladder_step

static bool has_mulx;

__attribute__((constructor)) static void detect_mulx(void)
{
    const unsigned needed = bit_BMI2 | bit_ADX;
    unsigned features;
    unsigned other;
    has_mulx =
        __get_cpuid_count(7, 0, &other, &features, &other, &other) && (features & needed) == needed;
}

void tnl_field_mul(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    has_mulx ? mulx_mul(out, a, b) : portable_mul(out, a, b);
}

void tnl_field_square(tnl_field *out, const tnl_field *a)
{
    has_mulx ? mulx_square(out, a) : portable_square(out, a);
}

void tnl_field_add(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    has_mulx ? mulx_add(out, a, b) : portable_add(out, a, b);
}

void tnl_field_sub(tnl_field *out, const tnl_field *a, const tnl_field *b)
{
    has_mulx ? mulx_sub(out, a, b) : portable_sub(out, a, b);
}

void tnl_field_square_times(tnl_field *out, const tnl_field *a, unsigned count)
{
    if (!has_mulx) {
        portable_square_times(out, a, count);
        return;
    }
    for (; count > 0; count--, a = out) {
        mulx_square(out, a);
    }
}

/* RFC 7748, section 5, ordered so that neighbouring products do not depend on each other. */
void tnl_ladder_step(tnl_ladder *ladder, uint32_t swap)
{
    if (!has_mulx) {
        portable_ladder_step(ladder, swap);
        return;
    }
    tnl_field a;
    tnl_field b;
    tnl_field c;
    tnl_field d;
    exchange(&ladder->x2, &ladder->x3, swap);
    exchange(&ladder->z2, &ladder->z3, swap);
    mulx_add(&a, &ladder->x2, &ladder->z2);
    mulx_sub(&b, &ladder->x2, &ladder->z2);
    mulx_add(&c, &ladder->x3, &ladder->z3);
    mulx_sub(&d, &ladder->x3, &ladder->z3);
    mulx_mul(&d, &d, &a); /* DA */
    mulx_mul(&c, &c, &b); /* CB */
    mulx_square(&a, &a);  /* AA */
    mulx_square(&b, &b);  /* BB */
    mulx_add(&ladder->x3, &d, &c);
    mulx_sub(&ladder->z3, &d, &c);
    mulx_sub(&c, &a, &b); /* E */
    mulx_square(&ladder->z3, &ladder->z3);
    mulx_scale(&d, &c, 121665);
    mulx_square(&ladder->x3, &ladder->x3);
    mulx_add(&d, &d, &a);
    mulx_mul(&ladder->x2, &a, &b);
    mulx_mul(&ladder->z3, &ladder->z3, &ladder->x1);
    mulx_mul(&ladder->z2, &c, &d);
}

#endif
