/* Repeated squaring, converting once on the way in and out. */
#include "arch/portable64/limbs.h"

void tnl_field_square_times(tnl_field *out, const tnl_field *a, unsigned count)
{
    limbs power = unpack(a);
    do {
        power = square(power);
    } while (--count != 0);
    pack(out, power);
}
