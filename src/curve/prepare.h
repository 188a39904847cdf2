/* tnl_julia_prepare, as a job in the manner of curve/x25519.h. */
#ifndef TNL_CURVE_PREPARE_H
#define TNL_CURVE_PREPARE_H

#include "curve/decode.h"
#include "curve/multiple.h"
#include "field/invert.h"

typedef struct tnl_prepare_job {
    void (*stage)(struct tnl_prepare_job *job); /* NULL at the end */
    uint8_t *table;
    uint8_t entries; /* made so far */
    bool valid;
    uint8_t key[32], prepared[32];
    union {
        tnl_point point;
        tnl_field slot[4];
    } result;
    union {
        tnl_decode_job decode;
        tnl_multiple_job multiple;
        tnl_invert_job invert;
    } inner;
} tnl_prepare_job;

/* The table may be NULL. It is kept by pointer, and written as the job goes. The number of steps
 * depends on whether the key is valid. */
void tnl_prepare_start(tnl_prepare_job *job, uint8_t *table, const uint8_t key[32]);
bool tnl_prepare_step(tnl_prepare_job *job);
/* False, with both outputs zeroed, unless the key is canonical and has prime order. */
bool tnl_prepare_finish(uint8_t prepared[32], tnl_prepare_job *job);

#endif
