/* Inversion, as a job in the manner of curve/x25519.h. Each back end may have its own method. */
#ifndef TNL_FIELD_INVERT_H
#define TNL_FIELD_INVERT_H

#include <stdbool.h>

#include "arch/backend.h"

typedef struct {
    tnl_field scratch[5];
    uint32_t counter;
} tnl_invert_job;

/* a is any value below 2^256. Neither a nor out overlaps the job. Callers share a unit of work
 * with start and with finish, so each may cost about two multiplications at most. */
void tnl_invert_start(tnl_invert_job *job, const tnl_field *a);
bool tnl_invert_step(tnl_invert_job *job);
/* out = 1/a, or 0 if a is 0 mod p. */
void tnl_invert_finish(tnl_field *out, tnl_invert_job *job);

#endif
