/* The ladder step of RFC 7748, section 5, converting each coordinate once on the way in and out. */
#include "arch/portable64/limbs.h"

void tnl_ladder_step(tnl_ladder *ladder, uint32_t swap)
{
    exchange(&ladder->x2, &ladder->x3, swap);
    exchange(&ladder->z2, &ladder->z3, swap);

    limbs x2 = unpack(&ladder->x2);
    limbs z2 = unpack(&ladder->z2);
    limbs a = add(x2, z2);
    limbs b = subtract(x2, z2);
    limbs x3 = unpack(&ladder->x3);
    limbs z3 = unpack(&ladder->z3);
    limbs da = multiply(subtract(x3, z3), a);
    limbs cb = multiply(add(x3, z3), b);
    limbs aa = square(a);
    limbs bb = square(b);
    limbs e = subtract(aa, bb);

    pack(&ladder->x3, square(add(da, cb)));
    pack(&ladder->z3, multiply(square(subtract(da, cb)), unpack(&ladder->x1)));
    pack(&ladder->x2, multiply(aa, bb));
    pack(&ladder->z2, multiply(e, add(aa, scale(e, 121665))));
}
