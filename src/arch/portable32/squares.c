/* Repeated squaring, from the back end's single one. */
#include "arch/backend.h"

void tnl_field_square_times(tnl_field *out, const tnl_field *a, unsigned count)
{
    do {
        tnl_field_square(out, a);
        a = out;
    } while (--count != 0);
}
