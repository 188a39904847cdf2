/* Points of edwards25519: -x^2 + y^2 = 1 + d x^2 y^2. */
#ifndef TNL_CURVE_POINT_H
#define TNL_CURVE_POINT_H

#include "arch/backend.h"

/* Extended coordinates: the point (x/z, y/z), with t = x*y/z. */
typedef struct {
    tnl_field x, y, z, t;
} tnl_point;

#endif
