#include "curve/walk.h"

#include "base/bytes.h"

void tnl_walk_start(tnl_walk *walk, tnl_ladder *ladder, size_t bits)
{
    walk->remaining = (uint16_t)bits;
    walk->swapped = 0;
    tnl_wipe((uint8_t *)ladder + offsetof(tnl_ladder, x2), 4 * sizeof(tnl_field));
    tnl_copy(&ladder->x3, &ladder->x1, sizeof(tnl_field));
    ladder->x2.limb[0] = 1;
    ladder->z3.limb[0] = 1;
}

bool tnl_walk_step(tnl_walk *walk, tnl_ladder *ladder)
{
    size_t position = walk->remaining;
    uint32_t swapped = walk->swapped;
    do {
        uint32_t bit = tnl_scalar_bit(walk->scalar, --position);
        tnl_ladder_step(ladder, swapped ^ bit);
        swapped = bit;
    } while (position % 2 != 0);
    walk->remaining = (uint16_t)position;
    walk->swapped = (uint8_t)swapped;
    if (position != 0) {
        return false;
    }
    tnl_field_swap(&ladder->x2, &ladder->x3, swapped);
    tnl_field_swap(&ladder->z2, &ladder->z3, swapped);
    return true;
}
