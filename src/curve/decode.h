/* Checks and prepares a static public key, as a job in the manner of curve/x25519.h. */
#ifndef TNL_CURVE_DECODE_H
#define TNL_CURVE_DECODE_H

#include "curve/root.h"

typedef tnl_root tnl_decode_job;

void tnl_decode_start(tnl_decode_job *job, const uint8_t key[32]);

static inline bool tnl_decode_step(tnl_decode_job *job)
{
    return tnl_root_step(job);
}

/* The prepared form is 1/x, reduced and little-endian: unlike x, it also gives the Montgomery u
 * without an inversion. Writes zeros and returns false if the key is not canonical, is off the
 * curve or has small order. A key of mixed order passes. */
bool tnl_decode_finish(uint8_t prepared[32], tnl_decode_job *job);

#endif
