/* The ladder step of RFC 7748, section 5, from the back end's field operations. */
#include "arch/backend.h"
#include "base/bytes.h"

void tnl_ladder_step(tnl_ladder *ladder, uint32_t swap)
{
    tnl_field *x2 = &ladder->x2;
    tnl_field *z2 = &ladder->z2;
    tnl_field *x3 = &ladder->x3;
    tnl_field *z3 = &ladder->z3;
    tnl_field t[2];

    tnl_field_swap(x2, x3, swap);
    tnl_field_swap(z2, z3, swap);

    tnl_field_sub(&t[0], x3, z3); /* D */
    tnl_field_add(x3, x3, z3);    /* C */
    tnl_field_sub(z3, x2, z2);    /* B */
    tnl_field_add(x2, x2, z2);    /* A */
    tnl_field_mul(z2, &t[0], x2); /* DA */
    tnl_field_mul(x3, x3, z3);    /* CB */
    tnl_field_square(&t[0], z3);  /* BB */
    tnl_field_square(x2, x2);     /* AA */

    tnl_field_sub(z3, z2, x3);
    tnl_field_square(z3, z3);
    tnl_field_mul(z3, z3, &ladder->x1);
    tnl_field_add(x3, z2, x3);
    tnl_field_square(x3, x3);

    tnl_field_sub(z2, x2, &t[0]); /* E */
    tnl_field_mul_small(&t[1], z2, 121665);
    tnl_field_add(&t[1], &t[1], x2);
    tnl_field_mul(z2, z2, &t[1]);
    tnl_field_mul(x2, x2, &t[0]);

    tnl_wipe(t, sizeof t);
}
