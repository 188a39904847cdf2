/* Diffie-Hellman on y^2 = x^3 - 3x + 5878 over the shifting prime, as a resumable job in the manner
 * of curve/x25519.h. The curve and its twist both have prime order. A call takes at most twelve
 * products. */
#ifndef TNL_LEGACY_SP160_H
#define TNL_LEGACY_SP160_H

#include <stdbool.h>

#include "legacy/sp160_field.h"
#include "tinlatch/legacy.h"

/* The x-coordinate x / z, shared by a point and its negative. The identity is (x : 0). */
typedef struct {
    tnl_sp160_field x, z;
} tnl_sp160_point;

typedef struct {
    tnl_sp160_field base; /* the x-coordinate to multiply */
    tnl_sp160_point low;  /* m * base, for the bits m of the scalar that have been read */
    union {
        tnl_sp160_point high; /* (m + 1) * base */
        struct {
            tnl_sp160_field window, value;
        } power; /* of low.z, outside the ladder */
    } as;
    uint8_t scalar[TNL_DH_sp160_SECRET];
    uint16_t remaining; /* steps of this phase */
    uint8_t phase;
} tnl_sp160_job;

/* The scalar and x are little-endian. If x is NULL, the base point takes its place. */
void tnl_sp160_start(tnl_sp160_job *job, const uint8_t scalar[20], const uint8_t *x);
/* An x that is not below p, or not on the curve, ends the job before the scalar is used. */
bool tnl_sp160_step(tnl_sp160_job *job);
/* Writes zeros and returns false for such an x, and if the scalar is a multiple of the order. */
bool tnl_sp160_finish(uint8_t shared[20], tnl_sp160_job *job);

#endif
