/* X25519 as a resumable job.
 *
 * All jobs work alike: start, then step until it returns true, then finish, which wipes the job.
 * Each call costs at most one unit of work, about two steps of the ladder. A job copies its inputs
 * unless it says otherwise, and the number of steps depends on no secret. */
#ifndef TNL_CURVE_X25519_H
#define TNL_CURVE_X25519_H

#include <stdbool.h>

#include "arch/backend.h"

typedef struct {
    tnl_ladder ladder;
} tnl_x25519_job;

void tnl_x25519_start(tnl_x25519_job *job, const uint8_t scalar[32], const uint8_t u[32]);
bool tnl_x25519_step(tnl_x25519_job *job);
/* False if the result is zero. */
bool tnl_x25519_finish(uint8_t shared[32], tnl_x25519_job *job);

#endif
